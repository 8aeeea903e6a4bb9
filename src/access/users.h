// Adding users, and giving and revoking their tokens. Only the first user can be added by anyone but an admin.
#pragma once

#include <string>
#include <string_view>

#include "store/book.h"

namespace clearday {

inline constexpr std::string_view token_prefix = "clearday_";

/// These two give a token, which is never shown again. A user has one token, so a new one revokes the last.
std::string add_user(Book& book, const User& added);
/// A user may renew their own.
std::string renew_token(Book& book, std::string_view name, std::optional<Role> new_role);

/// False if it was revoked already.
bool revoke_token(Book& book, std::string_view name);

}  // namespace clearday
