#include "formats/cells.h"

namespace clearday {

bool Cells::next_block(const std::function<bool(const RowBlock&, Row)>& take_misfit) {
  for (auto& [line, problem] : rejections_) bad_rows_.add(table_.name(), line, std::move(problem));
  rejections_.clear();
  if (!table_.next(block_)) return false;
  if (block_.common_width() == table_.header().size() && block_.misquoted_line() == 0) return true;

  std::erase_if(block_.rows(), [&](Row row) {
    if (row.line == block_.misquoted_line()) [[unlikely]] {
      rejections_[row.line] = "text follows a closing quote; double each quote inside a quoted field";
      return true;
    }
    if (table_.fits(block_, row)) [[likely]] {
      return false;
    }
    if (take_misfit && take_misfit(block_, row)) return true;
    const std::size_t columns = table_.header().size();
    rejections_[row.line] = fmt::format("the row starting \"{}\" has {} and the header {}; {}",
                                        excerpt(block_.cell(row, 0), 30), counted(row.width, "field"), columns,
                                        row.width > columns ? "quote any field that holds the separator"
                                                            : "complete it, or remove it if it is not data");
    return true;
  });
  return true;
}

void Cells::ids(std::span<const Row> rows, Column column, std::string_view* out) {
  block_.cells(rows, column, out);
  for (const Row& row : rows) check_id(row, column, *out++);
}

void Cells::reject(Row row, Column column, std::string_view why) {
  if (is_rejected(row)) return;
  rejections_[row.line] = fmt::format("{} \"{}\" {}", excerpt(table_.header()[column]), excerpt(raw(row, column)), why);
}

Decimal Cells::read_any_decimal(const Row& row, Column column, std::string_view cell) {
  return take(row, column, decimals_[column].read(cell));
}

Instant Cells::read_any_instant(const Row& row, Column column, std::string_view cell) {
  return take(row, column, times_.read(cell));
}

void Cells::check_encoding(Row row, Column column, std::string_view cell) {
  if (is_utf8(cell)) return;
  reject(row, column,
         "is not UTF-8; save the file as UTF-8, or set encoding (--encoding), such as windows-1252 or GB18030");
}

void Cells::check_not_rounded(Row row, Column column, std::string_view cell) {
  const std::string_view digits = cell.substr(0, cell.size() - 4);
  if (to_lower(cell[cell.size() - 4]) == 'e' && is_digit(cell.back()) && is_digit(cell.front()) &&
      (digits.size() == 1 || digits[1] == '.' || digits[1] == ',') &&
      digits.find_first_not_of("0123456789.,") == std::string_view::npos) {
    reject(row, column,
           "is damaged: a spreadsheet has rounded it to a number; export the file again without opening it");
  }
}

}  // namespace clearday
