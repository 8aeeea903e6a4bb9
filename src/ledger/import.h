// Importing a file into the book: checked whole, and then committed whole or not at all.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ledger/input_table.h"

namespace clearday {

struct ImportRequest {
  Path path;
  ReadOptions options;
  /// With this file, the book has all of its kind of input that is dated before this.
  std::optional<Instant> complete_through;
  /// Its rows overrule those that the book has. Only for swap's terms and rates.
  bool corrects = false;
  /// It lists every open position.
  bool is_full = false;

  /// For rows that are in no file. Bad ones are passed on and left out, and `finish` has the last word in the change.
  TableMaker rows;
  BadRows::PassOn pass_on;
  std::function<void(Change&)> finish;
};

struct ImportCounts {
  std::uint64_t added = 0;
  /// Those that the book already had.
  std::uint64_t unchanged = 0;
  /// Entries that were added after the locked period that holds their time.
  std::uint64_t booked_later = 0;

  /// Worth knowing, and no reason to refuse the file.
  Findings notes;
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

/// What every import shares: the file, the book's lock, the bad rows and the counts.
class Import : public InputTable {
 public:
  Import(Book& book, std::string_view what, const ImportRequest& request, const ImportColumns& columns,
         std::optional<Feed> feed = {});

  /// Its rows are messages, each of which stands by itself.
  bool goes_past_bad_rows() const { return goes_past_bad_rows_; }
  Change& change() { return change_; }
  ImportCounts& counts() { return counts_; }

  /// Counts what became of a row. False if it contradicts the book.
  bool count(const Appended& outcome);
  /// The same, and rejects the row for `column` if it does.
  void account_for(Row row, const Appended& outcome, Column column);

  enum class Rule : std::uint8_t { once, last_version_holds };

  /// Reads the whole file into a table whose columns have the names of the file's. `read` adds a row's values.
  void append_each_row(std::string_view table, const std::function<void(Row, Rows&)>& read, Rule rule = Rule::once);

  /// Refuses if any row was bad. Otherwise runs `finish` and commits.
  ImportCounts commit(const std::function<void()>& finish = {});

  /// Ends the message for a row that contradicts the book.
  std::string conflict_remedy = "what is recorded never changes, so restore the value or use a new id";

 private:
  bool corrects_;
  bool goes_past_bad_rows_;
  std::function<void(Change&)> finish_;
  Change change_;
  ImportCounts counts_;
};

}  // namespace clearday
