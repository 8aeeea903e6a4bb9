#include "store/database.h"

#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <climits>

#include "core/error.h"

namespace clearday {
namespace {

constexpr std::size_t rows_per_statement = 64;

std::string placeholders(std::size_t count) { return fmt::format("({})", fmt::join(std::vector(count, '?'), ",")); }

/// Cuts `count` into batches whose sizes are powers of two, so that few statements need preparing.
template <class Run>
void in_batches(std::size_t count, const std::function<std::string(std::size_t)>& sql_for, Run run) {
  std::string sql;
  for (std::size_t done = 0, last_size = 0; done < count; done += last_size) {
    const std::size_t size = std::bit_floor(std::min(count - done, rows_per_statement));
    if (std::exchange(last_size, size) != size) sql = sql_for(size);
    run(sql, done, size);
  }
}

}  // namespace

int ResultRow::size() const { return sqlite3_column_count(statement_); }

std::int64_t ResultRow::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view ResultRow::text(int column) const {
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Value ResultRow::value(int column) const {
  switch (sqlite3_column_type(statement_, column)) {
    case SQLITE_NULL: return {};
    case SQLITE_INTEGER: return integer(column);
    default: return std::string(text(column));
  }
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(const Path& path) : name_(path.string()) {
  // An absolute path cannot be taken for a URI.
  const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), std::out_ptr(connection_),
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  check(status);
  sqlite3_busy_timeout(connection_.get(), INT_MAX);
  define("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -262144");
}

Database::Database(Database&&) noexcept = default;
Database::~Database() = default;

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  throw Error(Code::storage, "{}: {}", name_, sqlite3_errmsg(connection_.get()));
}

void Database::define(std::string_view script) {
  check(sqlite3_exec(connection_.get(), std::string(script).c_str(), nullptr, nullptr, nullptr));
}

bool Database::has_table(std::string_view name) {
  return integer("SELECT 1 FROM sqlite_schema WHERE name = $1", {std::string(name)}).has_value();
}

void Database::run(std::string_view sql, std::span<const Value> parameters, const RowVisitor& visit) {
  auto found = prepared_.find(sql);
  if (found == prepared_.end()) {
    // SQLite would number $1, $2, ... in the order in which they first appear.
    std::string numbered(sql);
    std::ranges::replace(numbered, '$', '?');
    std::unique_ptr<sqlite3_stmt, Close> statement;
    check(sqlite3_prepare_v2(connection_.get(), numbered.c_str(), -1, std::out_ptr(statement), nullptr));
    found = prepared_.emplace(sql, std::move(statement)).first;
  }
  sqlite3_stmt* statement = found->second.get();
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> reset_at_exit(statement, sqlite3_reset);

  int position = 0;
  for (const Value& parameter : parameters) {
    ++position;
    if (const auto* number = std::get_if<std::int64_t>(&parameter)) {
      check(sqlite3_bind_int64(statement, position, *number));
    } else if (const auto* text = std::get_if<std::string>(&parameter)) {
      check(sqlite3_bind_text64(statement, position, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8));
    } else {
      check(sqlite3_bind_null(statement, position));
    }
  }
  int status = sqlite3_step(statement);
  for (; status == SQLITE_ROW; status = sqlite3_step(statement)) {
    if (visit) visit(ResultRow(statement));
  }
  check(status);
}

void Database::query(std::string_view sql, std::initializer_list<Value> parameters, const RowVisitor& visit) {
  run(sql, parameters, visit);
}

std::optional<std::int64_t> Database::integer(std::string_view sql, std::initializer_list<Value> parameters) {
  std::optional<std::int64_t> result;
  run(sql, parameters, [&](const ResultRow& row) {
    if (!result && row.value(0) != Value{}) result = row.integer(0);
  });
  return result;
}

void Database::query_among(std::string_view select, std::span<const Value> keys, const RowVisitor& visit) {
  const std::string sql = fmt::format("{} = $1", select);
  for (const Value& key : keys) run(sql, {&key, 1}, visit);
}

void Database::insert(std::string_view table, std::span<const std::string_view> columns, std::span<const Value> values,
                      std::string_view on_conflict) {
  const std::size_t width = columns.size();
  // OR FAIL spares SQLite a journal for each statement. The transaction is rolled back whole on any error.
  const auto sql_for = [&](std::size_t rows) {
    return fmt::format("INSERT OR FAIL INTO {} ({}) VALUES {} {}", table, fmt::join(columns, ","),
                       fmt::join(std::vector(rows, placeholders(width)), ","), on_conflict);
  };
  in_batches(values.size() / width, sql_for, [&](const std::string& sql, std::size_t first, std::size_t rows) {
    run(sql, values.subspan(first * width, rows * width), {});
  });
}

Transaction::Transaction(Database& database, Mode mode) : database_(&database) {
  database.execute(mode == Mode::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  try {
    if (database_ != nullptr) database_->execute("ROLLBACK");
  } catch (...) {  // NOLINT(bugprone-empty-catch): a full disk has already rolled it back.
  }
}

void Transaction::commit() {
  database_->execute("COMMIT");
  database_ = nullptr;
}

}  // namespace clearday
