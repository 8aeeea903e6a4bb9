// The settings that users may change.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "store/book.h"
#include "store/settings.h"

namespace clearday {

std::span<const Setting* const> user_settings();

/// Gives the name and the value as they are stored.
std::pair<std::string_view, std::string> change_setting(Book& book, std::string_view name, std::string_view value);

}  // namespace clearday
