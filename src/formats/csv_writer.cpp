#include "formats/csv_writer.h"

#include <algorithm>

namespace clearday {

void append_csv_text(std::string& out, std::string_view text) {
  // Semicolons and tabs separate cells for spreadsheets in some countries.
  const bool quoted = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == '"' || c == ';' || c == '\n' || c == '\r' || c == '\t'; });
  if (quoted) out += '"';
  if (!text.empty() && std::string_view("=+-@\t\r").contains(text.front())) out += '\'';
  if (!quoted) {
    out += text;
    return;
  }
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace clearday
