#include "formats/read_options.h"

#include "core/text.h"
#include "formats/catalogue.h"

namespace clearday {
namespace {

Parsed<char> parse_separator(std::string_view text) {
  if (text == "\\t" || equal_ignoring_case(text, "tab")) return '\t';
  if (text.size() == 1 && !std::string_view("\"\r\n").contains(text[0]) && text[0] != '\0') return text[0];
  return std::unexpected("is not a separator; give one character, or tab");
}

Parsed<char> parse_decimal_mark(std::string_view text) {
  if (text == "." || text == ",") return text[0];
  return std::unexpected(R"(is not a decimal mark; give "." or ",")");
}

}  // namespace

bool ReadOptions::set(std::string_view name, std::string_view value) {
  if (name == "format") {
    format = parsed_or_refuse(parse_format_name(value), name, value);
  } else if (name == "member") {
    member = value;
  } else if (name == "sheet") {
    sheet = value;
  } else if (name == "encoding") {
    encoding = value;
  } else if (name == "separator") {
    separator = parsed_or_refuse(parse_separator(value), name, value);
  } else if (name == "decimal_mark") {
    decimal_mark = parsed_or_refuse(parse_decimal_mark(value), name, value);
  } else if (name == "time_format") {
    time.format = parsed_or_refuse(parse_time_format(value), name, value);
  } else if (name == "zone") {
    time.zone = Zone::named(value);
  } else if (name == "file_date") {
    file_date = parsed_or_refuse(parse_date(value), name, value);
  } else {
    return false;
  }
  return true;
}

ReadOptions ReadOptions::with(const std::map<std::string, std::string>& settings) const {
  ReadOptions changed = *this;
  for (const auto& [name, value] : settings) changed.set(name, value);
  return changed;
}

bool ReadOptions::skips(std::string_view start_of_row) const {
  return std::ranges::any_of(skip, [&](const std::string& start) { return start_of_row.starts_with(start); });
}

}  // namespace clearday
