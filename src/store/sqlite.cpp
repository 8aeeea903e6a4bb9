#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <map>
#include <ranges>
#include <thread>

#include "core/error.h"
#include "store/driver.h"

namespace clearday {
namespace {

constexpr std::size_t rows_per_statement = 64;

struct Close {
  void operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

Value value_of(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return sqlite3_value_int64(value);
  const auto* bytes = static_cast<const char*>(sqlite3_value_blob(value));
  return {{bytes, static_cast<std::size_t>(sqlite3_value_bytes(value))},
          type == SQLITE_BLOB ? Value::Type::blob : Value::Type::text};
}

int bind(sqlite3_stmt* statement, int position, const Value& value) {
  const std::string_view bytes = value.bytes();
  const char* start = bytes.begin();
  const auto size = static_cast<int>(bytes.size());
  switch (value.type()) {
    case Value::Type::integer: return sqlite3_bind_int64(statement, position, value.integer());
    case Value::Type::text: return sqlite3_bind_text(statement, position, start, size, SQLITE_STATIC);
    case Value::Type::blob: return sqlite3_bind_blob(statement, position, start, size, SQLITE_STATIC);
    default: return sqlite3_bind_null(statement, position);
  }
}

class Sqlite final : public Driver {
 public:
  Sqlite(const Path& path, Access access) : path_(path) {
    // Counting its memory costs SQLite a lock at each allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (access == Access::create ? SQLITE_OPEN_CREATE : 0);
    // An absolute path cannot be taken for a URI.
    const int status =
        sqlite3_open_v2(std::filesystem::absolute(path).c_str(), std::out_ptr(connection_), flags, nullptr);
    check(status);
    sqlite3_busy_timeout(connection_.get(), INT_MAX);
    if (access == Access::create) {
      // The switch to WAL does not wait for another process that is making it.
      const File lock = File::lock_folder(path_.parent_path());
      define("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL");
    }
    define("PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864");
    define(access == Access::read ? "PRAGMA query_only = ON; PRAGMA cache_size = -16384"
                                  : "PRAGMA cache_size = -524288");
  }

  std::string name() const override { return path_.string(); }

  void begin(bool writes) override {
    // SQLite's own waiting polls, so a busy writer could keep the others out.
    std::optional<File> turn = writes ? std::optional(wait_for_turn()) : std::nullopt;
    define(writes ? "BEGIN IMMEDIATE" : "BEGIN");
    turn_ = std::move(turn);
  }

  void end(bool commits) override {
    const std::optional<File> turn = std::exchange(turn_, std::nullopt);
    define(commits ? "COMMIT" : "ROLLBACK");
  }

  void limit_idle_transactions(Duration /*limit*/) override {}
  void limit_lock_wait(Duration limit) override { lock_wait_ = limit; }
  // Such commits write the same pages again and again, and a checkpoint copies each only once.
  void expect_small_commits() override { define("PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 3500"); }

  void query(std::string_view sql, Values parameters, const RowVisitor& visit) override {
    check(run(prepared(sql), parameters, visit));
  }

  void scan(std::string_view sql, Values parameters, const RowVisitor& visit) override {
    query(sql, parameters, visit);
  }

  void query_among(std::string_view sql, Values parameters, Values keys, const RowVisitor& visit) override {
    sqlite3_stmt* statement = prepared(fmt::format("{} = ${}", sql, parameters.size() + 1));
    std::vector<Value> with_key(parameters.begin(), parameters.end());
    with_key.emplace_back();
    for (const Value& key : keys) {
      with_key.back() = key;
      check(run(statement, with_key, visit));
    }
  }

  bool insert(const SqlTable& table, Values values) override { return write(table, values, ""); }

  // A savepoint would have SQLite copy every page that the rows touch. So would giving it the rows' numbers, which it
  // counts on by itself.
  bool try_append(const SqlTable& table, Values values) override {
    if (write(table, values, "", 1)) return true;
    query(fmt::format("DELETE FROM {} WHERE {} >= $1", table.name, table.columns.front()), values.first(1), {});
    return false;
  }

  void upsert(const SqlTable& table, Values values, std::string_view on_conflict) override {
    if (!write(table, values, on_conflict)) check(SQLITE_CONSTRAINT);
  }

  void define(std::string_view script) override {
    check(sqlite3_exec(connection_.get(), std::string(script).c_str(), nullptr, nullptr, nullptr));
  }

  std::vector<std::string> tables() override {
    return first_column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  }

  std::vector<std::string> columns(std::string_view table) override {
    return first_column("SELECT name FROM pragma_table_info($1) ORDER BY cid", std::array{Value(table)});
  }

 private:
  File wait_for_turn() const {
    if (!lock_wait_) return File::lock_folder(path_.parent_path());
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::nanoseconds(lock_wait_->ns);
    for (;; std::this_thread::sleep_for(std::chrono::microseconds(500))) {
      if (std::optional<File> turn = File::try_lock_folder(path_.parent_path())) return *std::move(turn);
      if (std::chrono::steady_clock::now() >= deadline) fail_as_busy();
    }
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    throw Error(Code::storage, "{}: {}", name(), sqlite3_errmsg(connection_.get()));
  }

  sqlite3_stmt* prepared(std::string_view sql) {
    auto found = prepared_.find(sql);
    if (found == prepared_.end()) {
      // SQLite would number $1, $2, ... in the order in which they first appear.
      std::string numbered(sql);
      std::ranges::replace(numbered, '$', '?');
      std::unique_ptr<sqlite3_stmt, Close> statement;
      const int status = sqlite3_prepare_v2(connection_.get(), numbered.c_str(), -1, std::out_ptr(statement), nullptr);
      check(status);
      found = prepared_.emplace(sql, std::move(statement)).first;
    }
    ensure(sqlite3_stmt_busy(found->second.get()) == 0, "a query does not run inside itself");
    return found->second.get();
  }

  int run(sqlite3_stmt* statement, Values parameters, const RowVisitor& visit) const {
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset_at_exit(statement, sqlite3_reset);
    int position = 0;
    for (const Value& parameter : parameters) check(bind(statement, ++position, parameter));
    std::vector<Value> row;
    int status = sqlite3_step(statement);
    for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
      row.resize(static_cast<std::size_t>(sqlite3_data_count(statement)));
      int column = 0;
      for (Value& value : row) value = value_of(sqlite3_column_value(statement, column++));
      if (visit) visit({row});
    }
    return status;
  }

  bool write(const SqlTable& table, Values values, std::string_view ending, std::size_t left_out = 0) {
    const std::size_t width = table.columns.size();
    const auto row_at = [&](std::size_t row) {
      return fmt::format("(?{})",
                         fmt::join(std::views::iota((row * width) + left_out + 1, ((row + 1) * width) + 1), ",?"));
    };
    sqlite3_stmt* statement = nullptr;
    // Batches are powers of two, so that few statements need preparing.
    for (std::size_t rows = 0; !values.empty(); values = values.subspan(rows * width)) {
      const std::size_t most = std::bit_floor(std::min(values.size() / width, rows_per_statement));
      if (std::exchange(rows, most) != most) {
        // OR FAIL spares SQLite a journal for each statement.
        statement =
            prepared(fmt::format("INSERT OR FAIL INTO {} ({}) VALUES {} {}", table.name,
                                 fmt::join(std::span(table.columns).subspan(left_out), ","),
                                 fmt::join(std::views::iota(0UZ, rows) | std::views::transform(row_at), ","), ending));
      }
      const int status = run(statement, values.first(rows * width), {});
      if (status == SQLITE_CONSTRAINT) return false;
      check(status);
    }
    return true;
  }

  Path path_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> prepared_;
  std::optional<File> turn_;
  std::optional<Duration> lock_wait_;
};

}  // namespace

std::unique_ptr<Driver> open_sqlite(const Path& path, Access access) { return std::make_unique<Sqlite>(path, access); }

}  // namespace clearday
