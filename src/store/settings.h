// Named values of the book. They are appended like everything else, so each change of one is in the chain.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/number_text.h"
#include "store/journal.h"

namespace clearday {

std::optional<std::string> read_setting(Database& database, std::string_view name);
std::optional<Date> read_date_setting(Database& database, std::string_view name);
std::optional<Instant> read_instant_setting(Database& database, std::string_view name);

/// False if it already had that value.
bool write_setting(Change& change, std::string_view name, std::string_view value);

/// One that users may change.
struct Setting {
  std::string_view name;
  std::string_view initial;
  std::string_view meaning;
  /// Gives the spelling to store.
  Parsed<std::string> (*parse)(std::string_view text);

  std::string read(Database& database) const { return read_setting(database, name).value_or(std::string(initial)); }
  /// For one that is parsed by `parse_duration_setting`.
  Duration duration(Database& database) const;
  /// For one that is parsed by `parse_count_setting`.
  std::int64_t count(Database& database) const { return std::stoll(read(database)); }
};

Parsed<std::string> parse_duration_setting(std::string_view text);

template <std::int64_t Least, std::int64_t Most>
Parsed<std::string> parse_count_setting(std::string_view text) {
  return parse_integer(text, Least, Most).transform([](std::int64_t count) { return std::to_string(count); });
}

Parsed<std::string> parse_size_setting(std::string_view text);
inline constexpr Setting cache_size_setting{
    "cache_size", "50G", "For a book whose files are at a URI: how much of them each machine keeps in its folder",
    parse_size_setting};

inline constexpr std::array<std::string_view, 2> no_and_yes = {"no", "yes"};

template <const auto& Names>
Parsed<std::string> parse_choice_setting(std::string_view text) {
  return parse_choice(text, Names).transform([](std::size_t index) { return std::string(Names[index]); });
}

}  // namespace clearday
