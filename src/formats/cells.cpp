#include "formats/cells.h"

#include <ranges>

namespace clearday {

Cells::Cells(Table& table, NumberStyle numbers, TimeStyle times, BadRows& bad_rows)
    : table_(table), bad_rows_(bad_rows), times_(std::move(times)) {
  for (Column column = 0; column < table.header().size(); ++column)
    decimals_.emplace_back(table.is_typed(column) ? NumberStyle() : numbers);
}

bool Cells::next_block(const Screen& screen, bool screen_every_row) {
  for (auto& [cell, rejection] : rejections_)
    bad_rows_.add(table_.name(), rejection.first, std::move(rejection.second));
  rejections_.clear();
  if (!table_.next(block_)) return false;
  if (block_.common_width() == table_.header().size() && block_.misquoted_line() == 0 && !screen_every_row) return true;

  std::erase_if(block_.rows(), [&](Row row) {
    const bool fits = table_.fits(block_, row);
    if (screen && (!fits || screen_every_row) && row.line != block_.misquoted_line() && screen(block_, row))
      return true;
    const auto has_line_end = [&](Column column) { return block_.cell(row, column).contains('\n'); };
    if (row.line == block_.misquoted_line() &&
        std::ranges::any_of(std::views::iota(Column{0}, row.width), has_line_end)) {
      constexpr std::string_view problem =
          "text follows a closing quote, lines after it opened; double each quote inside a quoted field";
      bad_rows_.add(table_.name(), row.line, std::string(problem));
      // A reader that sets bad rows aside and goes on would lose those lines.
      if (!bad_rows_.any()) throw Error(Code::bad_file, "{}, line {}: {}", table_.name(), row.line, problem);
    } else if (row.line == block_.misquoted_line()) {
      rejections_[row.first_cell] = {row.line, "text follows a closing quote; double each quote inside a quoted field"};
    } else if (!fits) {
      const std::size_t columns = table_.header().size();
      const char* remedy = row.width > columns ? "quote any field that holds the separator"
                                               : "complete it, or remove it if it is not data";
      rejections_[row.first_cell] = {
          row.line, fmt::format("the row starting \"{}\" has {} and the header {}; {}",
                                excerpt(block_.cell(row, 0), 30), counted(row.width, "field"), columns, remedy)};
    }
    return !fits || row.line == block_.misquoted_line();
  });
  return true;
}

void Cells::ids(std::span<const Row> rows, Column column, std::string_view* out) {
  block_.cells(rows, column, out);
  for (const Row& row : rows) check_id(row, column, *out++);
}

void Cells::reject(Row row, Column column, std::string_view why) {
  if (is_rejected(row)) return;
  const bool is_total = folded_name(raw(row, 0)).starts_with("total") || raw(row, 0) == "合计";
  rejections_[row.first_cell] = {
      row.line, fmt::format("{} \"{}\" {}{}", excerpt(table_.header()[column]), excerpt(raw(row, column)), why,
                            is_total ? ". If this is a row of totals, remove it, or set skip in a spec" : "")};
}

Decimal Cells::read_any_decimal(const Row& row, Column column, std::string_view cell) {
  return take(row, column, decimals_[column].read(cell));
}

Instant Cells::read_any_instant(const Row& row, Column column, std::string_view cell) {
  if (!times_.style().format.empty() && table_.is_typed(column))
    return take(row, column, parse_instant(cell, {.zone = times_.style().zone}));
  return take(row, column, times_.read(cell));
}

std::string_view Cells::as_utf8(Row row, Column column, std::string_view cell) {
  if (is_ascii(cell)) return cell;
  if (table_.cell_encoding().empty()) {
    if (!is_utf8(cell))
      reject(row, column,
             "is not UTF-8; save the file as UTF-8, or set encoding (--encoding), such as windows-1252 or GB18030");
    return cell;
  }
  if (!decoder_) decoder_.emplace(table_.cell_encoding());
  if (const std::optional<std::string> text = (*decoder_)(cell)) return keep(*text);
  reject(row, column, fmt::format("is not valid {}; check the file's encoding", table_.cell_encoding()));
  return cell;
}

void Cells::check_not_rounded(Row row, Column column, std::string_view cell) {
  const std::size_t plus = cell.rfind('+');
  if (plus == std::string_view::npos || plus < 2 || plus + 1 == cell.size() || to_lower(cell[plus - 1]) != 'e') return;
  const std::string_view digits = cell.substr(0, plus - 1);
  const bool has_one_whole_digit = is_digit(digits[0]) && (digits.size() == 1 || digits[1] == '.' || digits[1] == ',');
  if (has_one_whole_digit && all_digits(digits.substr(std::min<std::size_t>(2, digits.size()))) &&
      all_digits(cell.substr(plus + 1))) {
    reject(row, column,
           "is damaged: a spreadsheet has rounded it to a number; export the file again without opening it");
  }
}

}  // namespace clearday
