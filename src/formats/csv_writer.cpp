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

void append_csv_row(std::string& out, std::span<const ListColumn> columns, std::span<const std::string_view> cells) {
  // Readers pass over an empty line.
  if (columns.size() == 1 && cells[0].empty()) out += "\"\"";
  for (std::size_t i = 0; i < columns.size(); ++i) {
    columns[i].type == ListColumn::Type::text ? append_csv_text(out, cells[i]) : void(out += cells[i]);
    out += i + 1 < columns.size() ? ',' : '\n';
  }
}

}  // namespace clearday
