// One thread's way through a Table: typed values from cells, and a note of each row that does not give them.
#pragma once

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
#include "formats/cell_readers.h"
#include "formats/input/bytes.h"
#include "formats/table.h"

namespace clearday {

/// A bad cell rejects its row and yields a default value, so a reader need not check each call.
/// Rejections reach BadRows with the next call of `next_block`.
class Cells {
 public:
  Cells(Table& table, NumberStyle numbers, TimeStyle times, BadRows& bad_rows);

  /// `screen` sees each row that does not fit the header, or every row, and returns true for those that are not data.
  /// Any other that does not fit is rejected.
  using Screen = std::function<bool(const RowBlock&, Row)>;
  bool next_block(const Screen& screen = {}, bool screen_every_row = false);
  std::span<const Row> rows() const { return block_.rows(); }

  std::string_view raw(Row row, Column column) const { return block_.cell(row, column); }

  std::string_view text(Row row, Column column) {
    const std::string_view cell = raw(row, column);
    return block_.is_ascii() ? cell : as_utf8(row, column, cell);
  }

  /// Text that identifies something, and so must not have been through a spreadsheet's number format.
  std::string_view id(Row row, Column column) {
    std::string_view cell = raw(row, column);
    check_id(row, column, cell);
    return cell;
  }

  /// `raw` and `id` for one column of many rows.
  void raws(std::span<const Row> rows, Column column, std::string_view* out) const { block_.cells(rows, column, out); }
  void ids(std::span<const Row> rows, Column column, std::string_view* out);

  /// For a table that holds the column's values as such. False, and nothing is read, if they must come from their text.
  bool read_typed(std::span<const Row> rows, Column column, Decimal* out) const {
    return block_.columns() != nullptr && pick(block_.columns()->decimals(column), rows, out);
  }
  bool read_typed(std::span<const Row> rows, Column column, Instant* out) const {
    return block_.columns() != nullptr && pick(block_.columns()->instants(column), rows, out);
  }

  Decimal decimal(Row row, Column column) {
    Decimal value;
    read(row, column, raw(row, column), value);
    return value;
  }
  Instant instant(Row row, Column column) {
    Instant value;
    read(row, column, raw(row, column), value);
    return value;
  }

  /// The same for a cell that is already at hand.
  void read(const Row& row, Column column, std::string_view cell, Decimal& value) {
    if (!decimals_[column].read_quickly(cell, value)) [[unlikely]] {
      value = read_any_decimal(row, column, cell);
    }
  }
  void read(const Row& row, Column column, std::string_view cell, Instant& value) {
    if (!times_.read_quickly(cell, value)) [[unlikely]] {
      value = read_any_instant(row, column, cell);
    }
  }

  /// A copy that lasts as long as the block's cells.
  std::string_view keep(std::string_view text) const { return block_.keep(text); }

  Date date(Row row, Column column) {
    return take(row, column, parse_date(raw(row, column), table_.is_typed(column) ? TimeStyle() : times_.style()));
  }

  template <class T>
  T take(Row row, Column column, Parsed<T> parsed) {
    if (parsed) return *std::move(parsed);
    reject(row, column, parsed.error());
    return T{};
  }

  /// `why` continues the sentence `amount "1,2,3" ...`. A row keeps its first rejection.
  void reject(Row row, Column column, std::string_view why);
  /// In this block so far.
  std::size_t rejections() const { return rejections_.size(); }
  bool is_rejected(Row row) const { return rejections_.contains(row.first_cell); }

 private:
  template <class T>
  static bool pick(std::span<const T> values, std::span<const Row> rows, T* out) {
    if (values.empty()) return false;
    for (const Row& row : rows) *out++ = values[row.first_cell];
    return true;
  }

  void check_id(const Row& row, Column column, std::string_view& cell) {
    if (!block_.is_ascii()) cell = as_utf8(row, column, cell);
    // Whether one of the last bytes but one may be the + of an exponent.
    const std::uint64_t tail = load_word(cell.end() - 8) ^ load_word("++++++++");
    if (((tail - 0x0001010100000000) & ~tail & 0x0080808000000000) != 0) [[unlikely]] {
      check_not_rounded(row, column, cell);
    }
  }

  Decimal read_any_decimal(const Row& row, Column column, std::string_view cell);
  Instant read_any_instant(const Row& row, Column column, std::string_view cell);
  std::string_view as_utf8(Row row, Column column, std::string_view cell);
  void check_not_rounded(Row row, Column column, std::string_view cell);

  Table& table_;
  BadRows& bad_rows_;
  /// One for each column, as each has its own number of decimals.
  std::vector<DecimalReader> decimals_;
  InstantReader times_;
  std::optional<CellDecoder> decoder_;
  RowBlock block_;
  /// By the row's first cell, since rows may share a line.
  std::map<std::uint32_t, std::pair<std::uint32_t, std::string>> rejections_;
};

}  // namespace clearday
