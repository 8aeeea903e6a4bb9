// All that differs between SQLite and PostgreSQL. Only Database uses it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/file.h"
#include "store/value.h"

namespace clearday {

struct SqlTable {
  std::string name;
  std::vector<std::string> columns;
};

enum class Access : std::uint8_t { read, write, create };

class Driver {
 public:
  virtual ~Driver() = default;

  /// For messages. It holds no password.
  virtual std::string name() const = 0;

  /// A writer waits for the book's one lock. A reader sees one state of the book, and waits for no one.
  virtual void begin(bool writes) = 0;
  virtual void end(bool commits) = 0;
  /// Has the store end a transaction that stands idle this long, if it can.
  virtual void limit_idle_transactions(Duration limit) = 0;
  /// After this long, `begin` calls `fail_as_busy`.
  virtual void limit_lock_wait(Duration limit) = 0;
  /// For a connection that will make the same small change many times a second, for days.
  virtual void expect_small_commits() = 0;

  virtual void query(std::string_view sql, Values parameters, const RowVisitor& visit) = 0;
  virtual void scan(std::string_view sql, Values parameters, const RowVisitor& visit) = 0;
  virtual void query_among(std::string_view sql, Values parameters, Values keys, const RowVisitor& visit) = 0;

  /// False if a key was taken, which spoils the transaction.
  virtual bool insert(const SqlTable& table, Values values) = 0;
  /// The same, but it leaves the table as it was. The rows' first column counts on from the table's last.
  virtual bool try_append(const SqlTable& table, Values values) = 0;
  /// `on_conflict` ends the statement.
  virtual void upsert(const SqlTable& table, Values values, std::string_view on_conflict) = 0;

  /// Runs statements that are written as SQLite takes them.
  virtual void define(std::string_view script) = 0;
  virtual std::vector<std::string> tables() = 0;
  virtual std::vector<std::string> columns(std::string_view table) = 0;

 protected:
  [[noreturn]] static void fail_as_busy() {
    throw Error(Code::busy, "another change, such as an import, holds the book; try again shortly");
  }

  std::vector<std::string> first_column(std::string_view sql, Values parameters = {}) {
    std::vector<std::string> texts;
    query(sql, parameters, [&](const ResultRow& row) { texts.push_back(row.string(0)); });
    return texts;
  }
};

std::unique_ptr<Driver> open_sqlite(const Path& path, Access access);

struct PostgresModule {
  std::unique_ptr<Driver> (*connect)(const std::string& url, Access access);
};

}  // namespace clearday
