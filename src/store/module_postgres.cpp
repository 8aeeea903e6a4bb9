#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <ranges>

#include "core/error.h"
#include "store/driver.h"
#include "store/module_wire.h"

namespace clearday {
namespace {

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

constexpr int rows_per_fetch = 8192;
constexpr std::size_t copy_piece_bytes = 32'768;
constexpr std::string_view unique_violation = "23505";
constexpr std::string_view lock_not_available = "55P03";

// Every query here is written for an index, and a table that was just loaded has no statistics to say so.
constexpr const char* session_settings = R"sql(
SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off;
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off')sql";

void refuse_unless_address(const std::string& url) {
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  // libpq's own message may quote the password.
  if (options == nullptr)
    throw Error(Code::bad_usage, "the database's address is not like postgresql://user@host/name");
  PQconninfoFree(options);
}

std::string_view state_of(const PGresult* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  return state != nullptr ? state : "";
}

class Postgres final : public Driver {
 public:
  Postgres(const std::string& url, Access access) : connection_(nullptr, PQfinish) {
    refuse_unless_address(url);
    // The address overrides what stands before it.
    const std::array<const char*, 5> keys = {"connect_timeout", "application_name", "dbname", "client_encoding"};
    const std::array<const char*, 5> values = {"10", "clearday", url.c_str(), "UTF8"};
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    if (PQstatus(connection_.get()) != CONNECTION_OK) fail();
    PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    run(session_settings);
    if (access == Access::read) run("SET default_transaction_read_only = on");
  }

  std::string name() const override {
    const char* database = PQdb(connection_.get());
    return fmt::format("PostgreSQL database {}", database != nullptr ? database : "");
  }

  void begin(bool writes) override {
    // One lock for each schema, as each may hold a book. With no second lock to take, writers cannot deadlock.
    run(writes ? "BEGIN ISOLATION LEVEL READ COMMITTED;"
                 "SELECT pg_advisory_xact_lock(hashtext('clearday'), hashtext(current_schema()))"
               : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  }

  void end(bool commits) override {
    // COMMIT would roll a failed transaction back, and report no error.
    ensure(!commits || PQtransactionStatus(connection_.get()) != PQTRANS_INERROR, "a failed change is not committed");
    run(commits ? "COMMIT" : "ROLLBACK");
  }

  void limit_idle_transactions(Duration limit) override {
    run(fmt::format("SET idle_in_transaction_session_timeout = {}", limit.ns / millisecond.ns));
  }

  void limit_lock_wait(Duration limit) override {
    run(fmt::format("SET lock_timeout = {}", std::max<std::int64_t>(1, limit.ns / millisecond.ns)));
  }

  void expect_small_commits() override { prepares_ = true; }

  void query(std::string_view sql, Values parameters, const RowVisitor& visit) override {
    fetch(std::string(sql), wire::Parameters(parameters), visit);
  }

  void scan(std::string_view sql, Values parameters, const RowVisitor& visit) override {
    const std::string cursor = fmt::format("scan_{}", ++cursors_);
    query(fmt::format("DECLARE {} NO SCROLL CURSOR FOR {}", cursor, sql), parameters, {});
    const std::string next = fmt::format("FETCH {} FROM {}", rows_per_fetch, cursor);
    while (fetch(next, wire::Parameters(), visit) == rows_per_fetch) {
    }
    run("CLOSE " + cursor);
  }

  void query_among(std::string_view sql, Values parameters, Values keys, const RowVisitor& visit) override {
    for (const Values some : keys | std::views::chunk(rows_per_fetch)) {
      wire::Parameters with_keys(parameters);
      with_keys.add_array(some, 1);
      fetch(fmt::format("{} = ANY(${})", sql, parameters.size() + 1), with_keys, visit);
    }
  }

  bool insert(const SqlTable& table, Values values) override {
    run(fmt::format("COPY {} FROM STDIN (FORMAT binary)", table.name));
    // The signature, and then no flags and no extension.
    std::string data("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
    for (const Values row : values | std::views::chunk(table.columns.size())) {
      wire::append_number(data, static_cast<std::int16_t>(row.size()));
      for (const Value& value : row) wire::append_field(data, value);
      if (data.size() >= copy_piece_bytes) send(data);
    }
    wire::append_number(data, std::int16_t{-1});
    send(data);
    if (PQputCopyEnd(connection_.get(), nullptr) != 1) fail();
    Result result(PQgetResult(connection_.get()), PQclear);
    while (Result(PQgetResult(connection_.get()), PQclear)) {
    }
    if (state_of(result.get()) == unique_violation) return false;
    checked(result.release());
    return true;
  }

  bool try_append(const SqlTable& table, Values values) override {
    run("SAVEPOINT trial");
    const bool inserted = insert(table, values);
    run(inserted ? "RELEASE trial" : "ROLLBACK TO trial; RELEASE trial");
    return inserted;
  }

  void upsert(const SqlTable& table, Values values, std::string_view on_conflict) override {
    wire::Parameters arrays;
    for (std::size_t column = 0; column < table.columns.size(); ++column)
      arrays.add_array(values.subspan(column), table.columns.size());
    fetch(fmt::format("INSERT INTO {} SELECT * FROM unnest(${}) {}", table.name,
                      fmt::join(std::views::iota(1UZ, table.columns.size() + 1), ",$"), on_conflict),
          arrays, {});
  }

  void define(std::string_view script) override {
    std::string text(script);
    boost::replace_all(text, " INTEGER ", " BIGINT ");
    boost::replace_all(text, " BLOB ", " BYTEA STORAGE EXTERNAL ");
    boost::replace_all(text, " TEXT", " TEXT COLLATE \"C\"");
    boost::replace_all(text, " WITHOUT ROWID", "");
    // Room in each page lets an update leave the index alone.
    boost::replace_all(text, "/* often updated */", "WITH (fillfactor = 45)");
    run(text);
  }

  std::vector<std::string> tables() override {
    return first_column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
  }

  std::vector<std::string> columns(std::string_view table) override {
    return first_column(
        "SELECT attname FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped "
        "ORDER BY attnum",
        std::array{Value(table)});
  }

 private:
  [[noreturn]] void fail() const {
    const std::string_view message = PQerrorMessage(connection_.get());
    throw Error(Code::storage, "{}: {}", name(), message.substr(0, message.find('\n')));
  }

  Result checked(PGresult* raw) const {
    Result result(raw, PQclear);
    const ExecStatusType status = PQresultStatus(raw);
    if (state_of(raw) == lock_not_available) {
      PQclear(PQexec(connection_.get(), "ROLLBACK"));
      fail_as_busy();
    }
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && status != PGRES_COPY_IN) fail();
    return result;
  }

  void run(const std::string& script) { checked(PQexec(connection_.get(), script.c_str())); }

  void send(std::string& data) {
    if (PQputCopyData(connection_.get(), data.data(), static_cast<int>(data.size())) != 1) fail();
    data.clear();
  }

  PGresult* execute(const std::string& sql, const wire::Parameters& parameters) {
    if (!prepares_ || sql.starts_with("DECLARE") || sql.starts_with("FETCH"))
      return parameters.run(connection_.get(), sql);
    std::string& name = prepared_[{sql, parameters.types()}];
    if (name.empty()) {
      const std::string next = fmt::format("statement_{}", ++statements_);
      checked(PQprepare(connection_.get(), next.c_str(), sql.c_str(), static_cast<int>(parameters.types().size()),
                        parameters.types().data()));
      name = next;
    }
    return parameters.run_prepared(connection_.get(), name);
  }

  /// Gives the number of rows.
  int fetch(const std::string& sql, const wire::Parameters& parameters, const RowVisitor& visit) {
    const Result owned = checked(execute(sql, parameters));
    const PGresult* result = owned.get();
    std::vector<Oid> types;
    for (int column = 0; column < PQnfields(result); ++column) types.push_back(PQftype(result, column));
    std::vector<Value> values(types.size());
    const int rows = PQntuples(result);
    for (int row = 0; visit && row < rows; ++row) {
      for (std::size_t i = 0; i < types.size(); ++i) {
        const auto column = static_cast<int>(i);
        const auto size = static_cast<std::size_t>(PQgetlength(result, row, column));
        values[i] = size == 0 && PQgetisnull(result, row, column) != 0
                        ? Value()
                        : wire::decode(types[i], {PQgetvalue(result, row, column), size});
      }
      visit({values});
    }
    return rows;
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
  std::uint64_t cursors_ = 0;
  std::uint64_t statements_ = 0;
  bool prepares_ = false;
  std::map<std::pair<std::string, std::vector<Oid>>, std::string> prepared_;
};

}  // namespace
}  // namespace clearday

extern "C" const void* clearday_postgres_module() {
  using namespace clearday;
  static const PostgresModule module{[](const std::string& url, Access access) -> std::unique_ptr<Driver> {
    return std::make_unique<Postgres>(url, access);
  }};
  return &module;
}
