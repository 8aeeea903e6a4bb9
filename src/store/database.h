// SQL access. Queries use $1, $2, ... and only the SQL that SQLite and PostgreSQL share.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/driver.h"

namespace clearday {

/// One connection. Threads that share it take turns, and share its transaction. A visitor may run other queries.
class Database {
 public:
  using Parameters = std::initializer_list<Value>;

  static Database sqlite(const Path& path, Access access) { return Database(open_sqlite(path, access)); }
  static Database postgres(const std::string& url, Access access);

  std::string name() const { return driver_->name(); }

  void execute(std::string_view sql, Parameters parameters = {}) { query(sql, parameters, {}); }
  void query(std::string_view sql, Parameters parameters, const RowVisitor& visit) {
    const std::scoped_lock turn(*mutex_);
    driver_->query(sql, parameters, visit);
  }

  /// `query` for a result that may not fit in memory. Only inside a transaction.
  void scan(std::string_view sql, Parameters parameters, const RowVisitor& visit) {
    const std::scoped_lock turn(*mutex_);
    driver_->scan(sql, parameters, visit);
  }

  /// The first column of the first row, or nothing if there is none or it is null.
  std::optional<std::int64_t> integer(std::string_view sql, Parameters parameters = {});

  /// Runs `sql`, which ends with a column's name, for the rows where that column is one of `keys`, in no set order.
  /// A key that is given twice may be answered once or twice.
  void query_among(std::string_view sql, Parameters parameters, Values keys, const RowVisitor& visit) {
    const std::scoped_lock turn(*mutex_);
    driver_->query_among(sql, parameters, keys, visit);
  }

  /// Rows lie one after another in `values`, each with all of the table's columns in order.
  void insert(std::string_view table, Values values);
  /// Inserts and clears `rows` if there are enough of them.
  void insert_if_full(std::string_view table, Rows& rows) {
    if (!rows.is_full()) return;
    insert(table, rows.values());
    rows.clear();
  }
  /// False, and nothing is written, if a key is taken. The rows' first column counts on from the table's last.
  bool try_append(std::string_view table, Values values);
  /// Replaces rows whose first `key_columns` are taken. No key comes twice, and no value is null.
  void upsert(std::string_view table, std::size_t key_columns, Values values);

  /// Runs statements that change the schema.
  void define(std::string_view script);
  std::vector<std::string> tables() { return driver_->tables(); }
  const SqlTable& table(std::string_view name);
  void limit_idle_transactions(Duration limit) { driver_->limit_idle_transactions(limit); }
  void limit_lock_wait(Duration limit) { driver_->limit_lock_wait(limit); }
  void expect_small_commits() { driver_->expect_small_commits(); }

 private:
  friend class Transaction;
  explicit Database(std::unique_ptr<Driver> driver) : driver_(std::move(driver)) {}

  const SqlTable& table_for(std::string_view name, Values values);

  std::unique_ptr<Driver> driver_;
  bool in_transaction_ = false;
  std::unique_ptr<std::recursive_mutex> mutex_ = std::make_unique<std::recursive_mutex>();
  std::map<std::string, SqlTable, std::less<>> tables_;
};

/// As both stores and DuckDB read them.
std::string sql_literal(std::string_view text);
std::string sql_name(std::string_view name);

/// Some rows of a table, by their numbers.
struct Page {
  /// The last of the page before.
  std::optional<std::int64_t> after;
  std::optional<std::int64_t> limit;
  bool newest_first = false;

  /// A last condition, and what follows it.
  std::string sql(std::string_view number_column) const;
};

/// Rolls back unless it is committed.
class Transaction {
 public:
  enum class Mode : std::uint8_t {
    /// Sees one state of the book, and waits for no one. Inside another transaction, it is part of that.
    snapshot,
    /// Waits for the book's one lock.
    write,
  };

  Transaction(Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  /// Null once it is over, or if it is part of another.
  Database* database_ = nullptr;
};

}  // namespace clearday
