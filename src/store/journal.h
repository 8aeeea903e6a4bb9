// Appending to the book. Every row gets the next number of its table, a seal, and a place in the hash chain.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "store/chain.h"

namespace clearday {

/// A write transaction, and what the chain records about it.
class Change {
 public:
  struct Hooks {
    /// Asked once the lock is held, so that recorded times follow the order of changes.
    std::function<Provenance()> provenance;
    /// May throw, to stop the commit.
    std::function<void()> before_commit;
  };

  Change(Database& database, const Hooks& hooks)
      : database_(database),
        transaction_(database, Transaction::Mode::write),
        provenance_(hooks.provenance()),
        before_commit_(hooks.before_commit) {}

  Database& database() const { return database_; }
  const Provenance& provenance() const { return provenance_; }
  Instant now() const { return provenance_.recorded; }
  /// For a change that gathers several users' work. No Journal may be open.
  void go_on_as(std::string actor) { provenance_.actor = std::move(actor); }

  /// Appends one row to a journal table, and gives its number.
  std::int64_t append(std::string_view table, Values row);
  std::int64_t append(std::string_view table, std::initializer_list<Value> row) { return append(table, Values(row)); }
  void commit();

 private:
  friend class Journal;

  Database& database_;
  Transaction transaction_;
  Provenance provenance_;
  std::function<void()> before_commit_;
  int unfinished_journals_ = 0;
};

/// What became of a row that was to be appended once.
struct Appended {
  std::int64_t seq = 0;
  bool is_new = false;
  /// If its id was taken by a row with other content: the first column that differs, and any text stored there.
  std::string_view conflict;
  std::string stored;
};

/// A row is the values of all the table's columns after `seq` and `seal`. A table has one open Journal at a time.
class Journal {
 public:
  /// The last `unasked_columns` are the book's own remarks on a row, so a repeat of it need not have the same.
  Journal(Change& change, std::string_view table, std::size_t unasked_columns = 0);

  /// Gives the row's number.
  std::int64_t append(Values row);
  std::int64_t append(std::initializer_list<Value> row) { return append(Values(row)); }

  /// For a table whose first column is `id`, and rows that lie one after another. Appends those whose id is new.
  std::vector<Appended> append_once(Values rows);

  /// The same for a table in which the last row of an id holds. A row that differs from that one is appended if it
  /// only fills in nulls, or if it `overrules`.
  std::vector<Appended> append_versions(Values rows, bool overrules);

  /// For rows whose ids the caller has just looked for, and not found.
  std::vector<Appended> append_new(Values rows);

  /// Lets queries see all that was appended.
  void flush();

  /// Must come before the commit.
  void finish();

 private:
  bool write(Values rows, bool may_repeat);
  /// For the rows that were written last.
  std::vector<Appended> all_new(std::size_t count) const;
  enum class Versions : std::uint8_t { one, filled_in, any };

  std::vector<Appended> append_after_looking(Values rows, Versions versions);

  void link();

  Change& change_;
  const SqlTable& table_;
  std::size_t width_;
  std::size_t compared_;
  std::int64_t last_seq_;
  /// The last that it found.
  std::int64_t found_seq_;
  std::int64_t last_linked_seq_;
  Digest unlinked_rows_;
  Rows waiting_;
  /// Whether the last batch had only new ids.
  bool expects_new_ = true;
  std::vector<Value> sealed_;
  std::string bytes_;
};

/// Zero for an empty table.
std::int64_t last_seq(Database& database, std::string_view table);

}  // namespace clearday
