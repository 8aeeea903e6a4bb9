// Appending to the book. Every row gets the next number of its table, a seal, and a place in the hash chain.
//
// A link of the chain hashes the link before it and a run of rows of one table, so the last link vouches for all.
// A row's seal is a plain checksum: it only says which row of a broken link was edited.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.h"
#include "store/database.h"
#include "store/digest.h"
#include "store/findings.h"

namespace clearday {

/// A write transaction, and what the chain records about it.
class Change {
 public:
  Change(Database& database, Instant now, std::string action)
      : database_(database), transaction_(database, Transaction::Mode::write), now_(now), action_(std::move(action)) {}

  Database& database() const { return database_; }
  void commit();

 private:
  friend class Journal;

  Database& database_;
  Transaction transaction_;
  Instant now_;
  std::string action_;
  int unfinished_journals_ = 0;
};

/// What became of a row that was to be appended once.
struct Appended {
  std::int64_t seq = 0;
  bool is_new = false;
  /// If its id was taken by a row with other content: the first column that differs, and what is stored there.
  std::string_view conflict;
  Value stored;
};

class Journal {
 public:
  /// `columns` are all of the table's after `seq` and `seal`, in order.
  Journal(Change& change, std::string_view table, std::initializer_list<std::string_view> columns);

  /// Rows lie one after another in `values`.
  void append(std::vector<Value> values);

  /// For a table whose first column is `id`. Appends only the rows whose id is new to the table and to `values`.
  std::vector<Appended> append_once(std::vector<Value> values);

  /// Must come before the commit.
  void finish();

  std::size_t width() const { return columns_.size() - 2; }

 private:
  void add_link();

  Change& change_;
  std::string_view table_;
  std::vector<std::string_view> columns_;
  std::int64_t last_seq_;
  std::int64_t last_linked_seq_;
  Digest unlinked_rows_;
};

/// Recomputes every seal and link, and gives the hash of the last link.
std::string verify_chain(Database& database, Findings& findings);

}  // namespace clearday
