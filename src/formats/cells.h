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
#include "formats/table.h"

namespace clearday {

/// A bad cell rejects its row and yields a default value, so a reader need not check each call.
/// Rejections reach BadRows with the next call of `next_block`.
class Cells {
 public:
  Cells(Table& table, NumberStyle numbers, TimeStyle times, BadRows& bad_rows)
      : table_(table),
        bad_rows_(bad_rows),
        decimals_(table.header().size(), DecimalReader(numbers)),
        times_(std::move(times)) {}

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
    const std::string_view cell = raw(row, column);
    check_id(row, column, cell);
    return cell;
  }

  /// `raw` and `id` for one column of many rows.
  void raws(std::span<const Row> rows, Column column, std::string_view* out) const { block_.cells(rows, column, out); }
  void ids(std::span<const Row> rows, Column column, std::string_view* out);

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
  void check_id(const Row& row, Column column, std::string_view cell) {
    if (!block_.is_ascii()) check_encoding(row, column, cell);
    if (cell.end()[-3] == '+' && cell.size() >= 5) [[unlikely]] {
      check_not_rounded(row, column, cell);
    }
  }

  Decimal read_any_decimal(const Row& row, Column column, std::string_view cell);
  Instant read_any_instant(const Row& row, Column column, std::string_view cell);
  void check_encoding(Row row, Column column, std::string_view cell);
  void check_not_rounded(Row row, Column column, std::string_view cell);

  Table& table_;
  BadRows& bad_rows_;
  /// One for each column, as each has its own number of decimals.
  std::vector<DecimalReader> decimals_;
  InstantReader times_;
  RowBlock block_;
  std::map<std::uint32_t, std::string> rejections_;
};

}  // namespace clearday
