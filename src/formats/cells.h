// One thread's way through a Table: typed values from cells, and a note of each row that does not give them.
#pragma once

#include <bit>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/number_text.h"
#include "core/text.h"
#include "core/time_text.h"
#include "formats/bad_rows.h"
#include "formats/table.h"

namespace clearday {

/// A bad cell rejects its row and yields a default value, so a reader need not check each call.
/// Rejections reach BadRows with the next call of `next_block`.
class Cells {
 public:
  Cells(Table& table, NumberStyle numbers, TimeStyle times, BadRows& bad_rows)
      : table_(table), bad_rows_(bad_rows), numbers_(numbers), times_(std::move(times)) {}

  /// Rows that do not fit the header go to `take_misfit`, and are rejected unless it returns true.
  bool next_block(const std::function<bool(const RowBlock&, Row)>& take_misfit = {});
  std::span<const Row> rows() const { return block_.rows(); }

  std::string_view raw(Row row, Column column) const { return block_.cell(row, column); }

  std::string_view text(Row row, Column column) {
    const std::string_view cell = raw(row, column);
    if (!block_.is_ascii()) check_encoding(row, column, cell);
    return cell;
  }

  /// Text that identifies something, and so must not have been through a spreadsheet's number format.
  std::string_view id(Row row, Column column) {
    const std::string_view cell = text(row, column);
    if (cell.size() >= 5 && cell[cell.size() - 3] == '+') [[unlikely]] {
      check_not_rounded(row, column, cell);
    }
    return cell;
  }

  Decimal decimal(Row row, Column column) { return decimal(row, column, raw(row, column)); }
  Decimal decimal(Row row, Column column, std::string_view cell) {
    Decimal value;
    return read_short_decimal(cell, value) ? value : read_any_decimal(row, column, cell);
  }

  Instant instant(Row row, Column column) { return instant(row, column, raw(row, column)); }
  Instant instant(Row row, Column column, std::string_view cell) {
    Instant value;
    return times_.read_quickly(cell, value) ? value : read_any_instant(row, column, cell);
  }

  Date date(Row row, Column column) { return take(row, column, parse_date(raw(row, column), times_.style())); }

  template <class T>
  T take(Row row, Column column, Parsed<T> parsed) {
    if (parsed) return *std::move(parsed);
    reject(row, column, parsed.error());
    return T{};
  }

  /// `why` continues the sentence `amount "1,2,3" ...`. A row keeps its first rejection.
  void reject(Row row, Column column, std::string_view why);
  bool is_rejected(Row row) const { return rejections_.contains(row.line); }

 private:
  bool read_short_decimal(std::string_view cell, Decimal& value) const;
  Decimal read_any_decimal(Row row, Column column, std::string_view cell);
  Instant read_any_instant(Row row, Column column, std::string_view cell);
  void check_encoding(Row row, Column column, std::string_view cell);
  void check_not_rounded(Row row, Column column, std::string_view cell);

  Table& table_;
  BadRows& bad_rows_;
  NumberStyle numbers_;
  InstantReader times_;
  RowBlock block_;
  std::map<std::uint32_t, std::string> rejections_;
};

/// Reads up to eight characters as one word, with no branch on their count.
inline bool Cells::read_short_decimal(std::string_view cell, Decimal& value) const {
  const bool negative = *cell.begin() == '-';
  const std::size_t size = cell.size() - (negative ? 1 : 0);
  if (size - 1 >= 8) return false;
  const std::size_t unused_bits = 64 - (8 * size);
  std::uint64_t word = (load_word(cell.end() - 8) ^ load_word("00000000")) >> unused_bits << unused_bits;

  value.scale = 0;
  if (const std::uint64_t marks = non_digits(word); marks != 0) {
    const int mark_bit = std::countr_zero(marks) - 7;
    value.scale = 7 - (mark_bit / 8);
    const bool is_mark = static_cast<char>(word >> mark_bit) == (numbers_.mark ^ '0');
    const bool may_be_thousands = value.scale == 3 && numbers_.basis == NumberStyle::Basis::assumed;
    if ((marks & (marks - 1)) != 0 || !is_mark || value.scale == 0 || may_be_thousands) return false;
    const std::uint64_t before_mark = (std::uint64_t{1} << mark_bit) - 1;
    word = ((word & before_mark) << 8) | (word & (~before_mark << 8));
  }
  word = ((word * 10) + (word >> 8)) & 0x00ff00ff00ff00ff;
  word = ((word * 100) + (word >> 16)) & 0x0000ffff0000ffff;
  const auto units = static_cast<std::int64_t>(((word * 10000) + (word >> 32)) & 0xffffffff);
  value.units = negative ? -units : units;
  return true;
}

}  // namespace clearday
