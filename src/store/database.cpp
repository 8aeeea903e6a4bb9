#include "store/database.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/error.h"
#include "core/plugin.h"

namespace clearday {

namespace {

std::string enclosed(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

}  // namespace

std::string sql_literal(std::string_view text) { return enclosed(text, '\''); }
std::string sql_name(std::string_view name) { return enclosed(name, '"'); }

Database Database::postgres(const std::string& url, Access access) {
  static const auto* const module = static_cast<const PostgresModule*>(load_plugin("postgres"));
  return Database(module->connect(url, access));
}

std::optional<std::int64_t> Database::integer(std::string_view sql, Parameters parameters) {
  std::optional<std::int64_t> result;
  query(sql, parameters, [&](const ResultRow& row) {
    if (!result && !row.is_null(0)) result = row.integer(0);
  });
  return result;
}

void Database::define(std::string_view script) {
  tables_.clear();
  driver_->define(script);
}

const SqlTable& Database::table(std::string_view name) {
  const std::scoped_lock turn(*mutex_);
  const auto found = tables_.find(name);
  if (found != tables_.end()) return found->second;
  SqlTable table{std::string(name), driver_->columns(name)};
  if (table.columns.empty()) throw Error(Code::storage, "{} has lost its table {}", this->name(), name);
  return tables_.emplace(name, std::move(table)).first->second;
}

const SqlTable& Database::table_for(std::string_view name, Values values) {
  const SqlTable& found = table(name);
  ensure(values.size() % found.columns.size() == 0, "a row has a value for each column");
  return found;
}

void Database::insert(std::string_view table, Values values) {
  const std::scoped_lock turn(*mutex_);
  if (!values.empty() && !driver_->insert(table_for(table, values), values))
    throw Error(Code::storage, "{}: {} already has a row that was to be new; run clearday verify", name(), table);
}

bool Database::try_append(std::string_view table, Values values) {
  const std::scoped_lock turn(*mutex_);
  return driver_->try_append(table_for(table, values), values);
}

void Database::upsert(std::string_view table, std::size_t key_columns, Values values) {
  const std::scoped_lock turn(*mutex_);
  if (values.empty()) return;
  const SqlTable& target = table_for(table, values);
  const auto assignments =
      target.columns | std::views::drop(key_columns) |
      std::views::transform([](const std::string& column) { return fmt::format("{0} = excluded.{0}", column); });
  driver_->upsert(
      target, values,
      fmt::format("ON CONFLICT ({}) DO UPDATE SET {}", fmt::join(target.columns | std::views::take(key_columns), ","),
                  fmt::join(assignments, ",")));
}

std::string Page::sql(std::string_view number_column) const {
  return fmt::format("{0} {1} {2} ORDER BY {0}{3}{4}", number_column, newest_first && after ? '<' : '>',
                     after.value_or(0), newest_first ? " DESC" : "", limit ? fmt::format(" LIMIT {}", *limit) : "");
}

Transaction::Transaction(Database& database, Mode mode) {
  if (database.in_transaction_ && mode == Mode::snapshot) return;
  ensure(!database.in_transaction_, "a change starts outside any transaction");
  database.driver_->begin(mode == Mode::write);
  database.in_transaction_ = true;
  database_ = &database;
}

Transaction::~Transaction() {
  if (database_ == nullptr) return;
  database_->in_transaction_ = false;
  try {
    database_->driver_->end(false);
  } catch (...) {  // NOLINT(bugprone-empty-catch): a full disk or a lost connection has already rolled it back.
  }
}

void Transaction::commit() {
  ensure(database_ != nullptr, "only a transaction of its own is committed");
  database_->driver_->end(true);
  std::exchange(database_, nullptr)->in_transaction_ = false;
}

}  // namespace clearday
