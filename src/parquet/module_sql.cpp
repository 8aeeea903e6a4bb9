// DuckDB, through ADBC, which loads it only now.
#include <arrow-adbc/adbc.h>
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>

#include "parquet/module.h"
#include "parquet/module_cells.h"

namespace clearday {
namespace {

template <class Call, class... Args>
void call(Code code, Call function, Args... args) {
  AdbcError error{};
  const AdbcStatusCode status = function(args..., &error);
  const std::string message = error.message != nullptr ? error.message : "no reason was given";
  if (error.release != nullptr) error.release(&error);
  if (status != ADBC_STATUS_OK) throw Error(code, "{}", message);
}

/// One of ADBC's handles.
template <class T, AdbcStatusCode (*Release)(T*, AdbcError*)>
struct Handle : T {
  Handle() : T{} {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { Release(this, nullptr); }
};

ListColumn column_of(const arrow::Field& field) {
  const arrow::Type::type id = field.type()->id();
  if (arrow::is_integer(id)) return {field.name(), ListColumn::Type::count};
  return {field.name(),
          arrow::is_decimal(id) || arrow::is_floating(id) ? ListColumn::Type::amount : ListColumn::Type::text};
}

void pass_rows(const arrow::RecordBatch& batch, const SqlSession::Result& result) {
  const arrow::ArrayVector& arrays = batch.columns();
  std::vector<std::string> cells(arrays.size());
  for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      std::string& cell = cells[column];
      cell.clear();
      append_cell(cell, *arrays[column], row);
      // The views' times are in UTC, and DuckDB has no type with both nanoseconds and a zone.
      if (arrays[column]->type_id() == arrow::Type::TIMESTAMP && !cell.empty() && is_digit(cell.back())) cell += 'Z';
    }
    result.row(cells);
  }
}

class DuckDbSession final : public SqlSession {
 public:
  DuckDbSession() {
    call(Code::storage, AdbcDatabaseNew, &database_);
    call(Code::storage, AdbcDatabaseSetOption, &database_, "driver", CLEARDAY_DUCKDB);
    call(Code::storage, AdbcDatabaseSetOption, &database_, "entrypoint", "duckdb_adbc_init");
    call(Code::storage, AdbcDatabaseInit, &database_);
    call(Code::storage, AdbcConnectionNew, &connection_);
    call(Code::storage, AdbcConnectionInit, &connection_, &database_);
  }

  void stream(const std::string& sql, ArrowArrayStream& into) override {
    Handle<AdbcStatement, AdbcStatementRelease> statement;
    call(Code::storage, AdbcStatementNew, &connection_, &statement);
    call(Code::bad_usage, AdbcStatementSetSqlQuery, &statement, sql.c_str());
    call(Code::bad_usage, AdbcStatementExecuteQuery, &statement, &into, nullptr);
  }

  void run(const std::string& sql, const Result& result) override {
    ArrowArrayStream rows{};
    stream(sql, rows);
    const auto batches = arrow::ImportRecordBatchReader(&rows);
    if (!batches.ok()) throw Error(Code::bad_usage, "{}", batches.status().message());

    std::vector<ListColumn> columns;
    for (const auto& field : (*batches)->schema()->fields()) columns.push_back(column_of(*field));
    if (result.columns) result.columns(columns);
    for (const auto& batch : **batches) {
      if (!batch.ok()) throw Error(Code::bad_usage, "{}", batch.status().message());
      if (result.row) pass_rows(**batch, result);
    }
  }

  void cancel() override { AdbcConnectionCancel(&connection_, nullptr); }

 private:
  Handle<AdbcDatabase, AdbcDatabaseRelease> database_;
  Handle<AdbcConnection, AdbcConnectionRelease> connection_;
};

}  // namespace

std::unique_ptr<SqlSession> make_sql_session() { return std::make_unique<DuckDbSession>(); }

}  // namespace clearday
