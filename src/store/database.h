// SQL access. Queries use $1, $2, ... and only SQL that PostgreSQL also takes; what differs stays in this folder.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace clearday {

/// There is no floating point: money is minor units, time is nanoseconds or days, and other decimals are text.
using Value = std::variant<std::monostate, std::int64_t, std::string>;

/// Adds a row to rows that lie one after another.
template <class... Values>
void add_row(std::vector<Value>& rows, Values&&... values) {
  (rows.emplace_back(std::forward<Values>(values)), ...);
}

/// The current row of a query. Its text is valid until the visitor returns.
class ResultRow {
 public:
  explicit ResultRow(sqlite3_stmt* statement) : statement_(statement) {}

  int size() const;
  std::int64_t integer(int column) const;
  std::string_view text(int column) const;
  Value value(int column) const;

 private:
  sqlite3_stmt* statement_;
};

using RowVisitor = std::function<void(const ResultRow&)>;

/// One connection, for one thread at a time.
class Database {
 public:
  /// Creates the file if there is none.
  explicit Database(const Path& path);
  Database(Database&&) noexcept;
  ~Database();

  void execute(std::string_view sql, std::initializer_list<Value> parameters = {}) { query(sql, parameters, {}); }
  void query(std::string_view sql, std::initializer_list<Value> parameters, const RowVisitor& visit);

  /// The first column of the first row, or nothing if there is none or it is null.
  std::optional<std::int64_t> integer(std::string_view sql, std::initializer_list<Value> parameters = {});

  /// Runs `select`, which ends with a column's name, for the rows where that column is one of `keys`.
  void query_among(std::string_view select, std::span<const Value> keys, const RowVisitor& visit);

  /// Inserts rows that lie one after another in `values`. `on_conflict` is such a clause, or empty.
  void insert(std::string_view table, std::span<const std::string_view> columns, std::span<const Value> values,
              std::string_view on_conflict = {});

  /// Runs statements that define tables.
  void define(std::string_view script);
  bool has_table(std::string_view name);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void run(std::string_view sql, std::span<const Value> parameters, const RowVisitor& visit);
  void check(int status) const;

  std::string name_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> prepared_;
};

/// Rolls back unless committed.
class Transaction {
 public:
  enum class Mode : std::uint8_t {
    /// Every query sees the same state.
    snapshot,
    /// Takes the book-wide lock, waiting for its turn.
    write,
  };

  Transaction(Database& database, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  /// Returns once the changes are durable.
  void commit();

 private:
  Database* database_;
};

}  // namespace clearday
