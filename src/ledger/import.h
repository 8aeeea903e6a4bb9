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
#include "store/book.h"

namespace clearday {

struct ImportRequest {
  Path path;
  ReadOptions options;
};

struct ImportCounts {
  std::uint64_t added = 0;
  /// Rows that the book already had.
  std::uint64_t unchanged = 0;
};

ImportCounts import_accounts(Book& book, const ImportRequest& request);
ImportCounts import_transfers(Book& book, const ImportRequest& request);

/// What every import shares: the file, the book's lock, the bad rows and the counts.
class Import {
 public:
  static constexpr std::size_t max_id_bytes = 1024;

  /// `columns` must all be there. `numbers` are those of them that show the file's decimal mark.
  Import(Book& book, std::string_view what, const ImportRequest& request, const std::vector<std::string>& columns,
         std::initializer_list<std::string_view> numbers, const std::vector<std::string>& optional_columns = {});

  Change& change() { return change_; }
  Cells& cells() { return cells_; }
  Column column(std::string_view name) const { return table_->require(name); }

  /// The columns that were asked for, in that order.
  template <std::size_t Count>
  std::array<Column, Count> columns() const {
    std::array<Column, Count> result{};
    std::ranges::copy_n(columns_.begin(), Count, result.begin());
    return result;
  }
  std::optional<Column> optional_column(std::string_view name) const { return table_->find(name); }

  /// Text that is not empty and of a sensible length.
  std::string id(Row row, Column column);
  Decimal above_zero(Row row, Column column);
  /// The one of `names` that the cell spells.
  std::string choice(Row row, Column column, std::span<const std::string_view> names);

  /// Counts a row by what became of it, or rejects it if `column` differs from what the book has under its id.
  void account_for(Row row, const Appended& outcome, Column column);

  /// Reads the whole file into a journal whose columns have the names of the file's. `read` gives a row's values.
  ImportCounts append_each_row(Journal journal, const std::function<std::vector<Value>(Row)>& read);

  /// Refuses if any row was bad. Otherwise runs `finish` and commits.
  ImportCounts commit(const std::function<void()>& finish);

 private:
  std::unique_ptr<Table> table_;
  std::vector<Column> columns_;
  BadRows bad_rows_;
  Cells cells_;
  Change change_;
  ImportCounts counts_;
};

}  // namespace clearday
