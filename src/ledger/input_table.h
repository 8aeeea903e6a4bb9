// A user's file of rows for the book: typed cells, and a note of each row that does not give them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/cells.h"
#include "ledger/accounts.h"

namespace clearday {

struct ImportColumns {
  std::vector<std::string> needed;
  std::vector<std::string> optional;
  /// Those that show the file's decimal mark.
  std::vector<std::string> numbers;
};

class InputTable {
 public:
  InputTable(const Path& path, const ReadOptions& options, const ImportColumns& columns)
      : InputTable(open_input(path), options, columns, {}) {}
  /// With `pass_on`, it goes on past bad rows.
  InputTable(Input input, const ReadOptions& options, const ImportColumns& columns, BadRows::PassOn pass_on);

  Cells& cells() { return cells_; }
  Column column(std::string_view name) const { return table_->require(name); }

  /// The needed columns, in their order.
  template <std::size_t Count>
  std::array<Column, Count> columns() const {
    std::array<Column, Count> result{};
    std::ranges::copy_n(columns_.begin(), Count, result.begin());
    return result;
  }
  std::optional<Column> optional_column(std::string_view name) const { return table_->find(name); }

  /// Text that is not empty and that any store can keep.
  std::string_view id(Row row, Column column);
  /// The same, or empty. So it is if there is no such column.
  std::string_view text(Row row, std::optional<Column> column);
  Decimal above_zero(Row row, Column column);
  /// The one of `names` that the cell spells.
  std::string_view choice(Row row, Column column, std::span<const std::string_view> names);
  /// Null if the row is rejected for it.
  const Account* account(Row row, Column column, const Accounts& accounts);
  /// Rejects the row if the column is there and holds another currency than the account's.
  void check_currency(Row row, std::optional<Column> column, const Account& account);

  /// The cell as `parse` reads it. Nothing if it is empty or bad, or there is no such column.
  template <class Parse>
  auto maybe(Row row, std::optional<Column> column, Parse parse)
      -> std::optional<typename decltype(parse(""))::value_type> {
    if (!column || cells_.raw(row, *column).empty()) return std::nullopt;
    auto parsed = parse(cells_.text(row, *column));
    if (parsed) return *std::move(parsed);
    cells_.reject(row, *column, parsed.error());
    return std::nullopt;
  }
  std::optional<Decimal> maybe_decimal(Row row, std::optional<Column> column);

  /// For what shows only once the row's block is gone.
  void reject_line(std::uint32_t line, std::string problem) { bad_rows_.add(table_->name(), line, std::move(problem)); }
  void refuse_if_bad() const { bad_rows_.refuse_if_any(); }

 private:
  std::unique_ptr<Table> table_;
  std::vector<Column> columns_;
  BadRows bad_rows_;
  Cells cells_;
};

}  // namespace clearday
