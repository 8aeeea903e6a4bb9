#include "store/settings.h"

#include "core/time_text.h"

namespace clearday {

std::optional<std::string> read_setting(Database& database, std::string_view name) {
  std::optional<std::string> value;
  database.query("SELECT value FROM settings WHERE name = $1 ORDER BY seq DESC LIMIT 1", {name},
                 [&](const ResultRow& row) { value = row.text(0); });
  return value;
}

std::optional<Date> read_date_setting(Database& database, std::string_view name) {
  const std::string text = read_setting(database, name).value_or("");
  if (text.empty()) return std::nullopt;
  return parsed_or_refuse(parse_date(text), name, text, Code::storage);
}

std::optional<Instant> read_instant_setting(Database& database, std::string_view name) {
  return read_setting(database, name).transform([&](const std::string& text) {
    return parsed_or_refuse(parse_instant(text), name, text, Code::storage);
  });
}

bool write_setting(Change& change, std::string_view name, std::string_view value) {
  if (read_setting(change.database(), name) == value) return false;
  change.append("settings", {name, value});
  return true;
}

Duration Setting::duration(Database& database) const {
  const std::string text = read(database);
  return parsed_or_refuse(parse_duration(text), name, text, Code::storage);
}

Parsed<std::string> parse_size_setting(std::string_view text) {
  return parse_byte_size(text).transform([&](std::uint64_t) { return std::string(text); });
}

Parsed<std::string> parse_duration_setting(std::string_view text) {
  return parse_duration(text).and_then([&](Duration duration) -> Parsed<std::string> {
    if (duration < Duration{} || duration > 366 * twenty_four_hours) return std::unexpected("is not from 0s to 366d");
    return std::string(text);
  });
}

}  // namespace clearday
