// The process that holds DuckDB, through ADBC. Its standard input is its channel.
#include <arrow-adbc/adbc.h>
#include <arrow/c/bridge.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>

#include "core/resident.h"
#include "parquet/module.h"
#include "parquet/module_channel.h"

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

void check(const arrow::Status& status) {
  if (!status.ok()) throw Error(Code::bad_usage, "{}", status.message());
}

class DuckDb {
 public:
  DuckDb() {
    call(Code::storage, AdbcDatabaseNew, &database_);
    call(Code::storage, AdbcDatabaseSetOption, &database_, "driver", CLEARDAY_DUCKDB);
    call(Code::storage, AdbcDatabaseSetOption, &database_, "entrypoint", "duckdb_adbc_init");
    call(Code::storage, AdbcDatabaseInit, &database_);
    call(Code::storage, AdbcConnectionNew, &connection_);
    call(Code::storage, AdbcConnectionInit, &connection_, &database_);
  }

  std::shared_ptr<arrow::RecordBatchReader> run(const std::string& sql) {
    Handle<AdbcStatement, AdbcStatementRelease> statement;
    ArrowArrayStream rows{};
    call(Code::storage, AdbcStatementNew, &connection_, &statement);
    call(Code::bad_usage, AdbcStatementSetSqlQuery, &statement, sql.c_str());
    call(Code::bad_usage, AdbcStatementExecuteQuery, &statement, &rows, nullptr);
    const auto batches = arrow::ImportRecordBatchReader(&rows);
    check(batches.status());
    return *batches;
  }

 private:
  Handle<AdbcDatabase, AdbcDatabaseRelease> database_;
  Handle<AdbcConnection, AdbcConnectionRelease> connection_;
};

/// Empty if it went well.
std::string error_in(const std::function<void()>& work) {
  try {
    work();
    return "";
  } catch (const Error& error) {
    return *error.what() != '\0' ? error.what() : "a column has a type that cannot be given; cast it to VARCHAR";
  }
}

void answer(std::unique_ptr<DuckDb>& database, const std::string& sql) {
  Channel texts(STDIN_FILENO);
  std::shared_ptr<arrow::RecordBatchReader> batches;
  texts.write_text(error_in([&] {
    if (!database) database = std::make_unique<DuckDb>();
    batches = database->run(sql);
  }));
  if (!batches) return;
  Channel rows(STDIN_FILENO);
  const auto writer = arrow::ipc::MakeStreamWriter(&rows, batches->schema()).ValueOrDie();
  const std::string error = error_in([&] {
    for (const auto& batch : *batches) check(batch.ok() ? writer->WriteRecordBatch(**batch) : batch.status());
  });
  check(writer->Close());
  texts.write_text(error);
}

/// DuckDB's own limit does not count long strings, or much else.
void end_when_too_large_or_alone(std::uint64_t most_memory_bytes) {
  pollfd channel{STDIN_FILENO, POLLRDHUP, 0};
  while (poll(&channel, 1, 20) <= 0) {
    if (resident_memory_bytes() > most_memory_bytes) std::_Exit(out_of_memory_status);
  }
  std::_Exit(0);
}

}  // namespace

void run_sql_engine(std::uint64_t most_memory_bytes) {
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::thread(end_when_too_large_or_alone, most_memory_bytes).detach();
  std::unique_ptr<DuckDb> database;
  while (const std::optional<std::string> sql = Channel(STDIN_FILENO).read_text())
    sql->empty() ? database.reset() : answer(database, *sql);
}

}  // namespace clearday
