// Importing a file into the book: checked whole, and then committed whole or not at all.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/cells.h"
#include "ledger/accounts.h"

namespace clearday {

struct ImportRequest {
  Path path;
  ReadOptions options;
  /// With this file, the book has all of its kind of input that is dated before this.
  std::optional<Instant> complete_through;
};

struct ImportCounts {
  std::uint64_t added = 0;
  /// Those that the book already had.
  std::uint64_t unchanged = 0;
  /// Entries that were added after the locked period that holds their time.
  std::uint64_t booked_later = 0;
};

ImportCounts import_accounts(Book& book, const ImportRequest& request);
ImportCounts import_account_changes(Book& book, const ImportRequest& request);
ImportCounts import_balances(Book& book, const ImportRequest& request);
ImportCounts import_transfers(Book& book, const ImportRequest& request);
ImportCounts import_entries(Book& book, const ImportRequest& request);

/// Input that can be declared complete through an instant.
enum class Feed : std::uint8_t { entries, positions };
inline constexpr std::array<std::string_view, 2> feed_names = {"entries", "positions"};

/// The latest instant that any import has declared.
std::optional<Instant> declared_complete(Database& database, Feed feed);

struct ImportColumns {
  std::vector<std::string> needed;
  std::vector<std::string> optional;
  /// Those that show the file's decimal mark.
  std::vector<std::string> numbers;
};

/// What every import shares: the file, the book's lock, the bad rows and the counts.
class Import {
 public:
  Import(Book& book, std::string_view what, const ImportRequest& request, const ImportColumns& columns,
         std::optional<Feed> feed = {});

  Change& change() { return change_; }
  Cells& cells() { return cells_; }
  ImportCounts& counts() { return counts_; }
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

  /// Counts what became of a row. False if it contradicts the book.
  bool count(const Appended& outcome);
  /// The same, and rejects the row for `column` if it does.
  void account_for(Row row, const Appended& outcome, Column column);

  /// Reads the whole file into a table whose columns have the names of the file's. `read` adds a row's values.
  void append_each_row(std::string_view table, const std::function<void(Row, Rows&)>& read);

  /// Refuses if any row was bad. Otherwise runs `finish` and commits.
  ImportCounts commit(const std::function<void()>& finish = {});

  /// Ends the message for a row that contradicts the book.
  std::string conflict_remedy = "what is recorded never changes, so restore the value or use a new id";

 private:
  std::unique_ptr<Table> table_;
  std::vector<Column> columns_;
  BadRows bad_rows_;
  Cells cells_;
  Change change_;
  ImportCounts counts_;
};

}  // namespace clearday
