// A ticket or a prepared statement's handle is the query's own text, so the server keeps nothing between calls.
#include <arrow/array/builder_binary.h>
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/flight/server_auth.h>
#include <arrow/flight/server_middleware.h>
#include <arrow/flight/sql/server.h>
#include <arrow/ipc/writer.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <arrow/util/base64.h>
#include <arrow/util/config.h>
#include <grpcpp/server_builder.h>

#include <fstream>
#include <ranges>

#include "core/text.h"
#include "flight/flight.h"

namespace clearday::flight {
namespace {

namespace af = arrow::flight;
namespace sql = arrow::flight::sql;
using Call = af::ServerCallContext;
using Info = arrow::Result<std::unique_ptr<af::FlightInfo>>;
using Stream = arrow::Result<std::unique_ptr<af::FlightDataStream>>;

constexpr std::size_t most_message_bytes = std::size_t{2} << 20;

arrow::Status status_of(const Error& error) {
  using enum af::FlightStatusCode;
  const std::string message = fmt::format("{}: {}", name_of(error.code()), error.what());
  switch (error.code()) {
    case Code::unauthenticated: return af::MakeFlightError(Unauthenticated, message);
    case Code::forbidden: return af::MakeFlightError(Unauthorized, message);
    case Code::timeout: return af::MakeFlightError(TimedOut, message);
    default:
      return is_refusal(error.code()) ? arrow::Status::Invalid(message) : af::MakeFlightError(Unavailable, message);
  }
}

template <class Work>
auto guarded(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const Error& error) {
    return status_of(error);
  } catch (const std::exception& error) {
    return status_of(Error(Code::internal, "{}", error.what()));
  }
}

/// A tool that asks for a user and a password sends the token as the password.
std::string token_of(const Call& call) {
  const auto found = call.incoming_headers().find("authorization");
  std::string_view value = found != call.incoming_headers().end() ? found->second : "";
  if (consume(value, "Bearer ")) return std::string(value);
  if (!consume(value, "Basic ")) return "";
  const std::string pair = arrow::util::base64_decode(value);
  return pair.substr(pair.rfind(':') + 1);
}

class Gate final : public af::ServerMiddlewareFactory {
 public:
  explicit Gate(const SqlService& service) : service_(service) {}

  arrow::Status StartCall(const af::CallInfo& info, const Call& call,
                          std::shared_ptr<af::ServerMiddleware>* /*none*/) override {
    return guarded([&] {
      service_.admit(token_of(call));
      if (info.method == af::FlightMethod::Handshake) call.AddHeader("authorization", "Bearer " + token_of(call));
      return arrow::Status::OK();
    });
  }

 private:
  const SqlService& service_;
};

class QueryReader final : public arrow::RecordBatchReader {
 public:
  QueryReader(std::unique_ptr<OpenQuery> query, std::shared_ptr<arrow::RecordBatchReader> batches)
      : query_(std::move(query)), batches_(std::move(batches)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    const arrow::Status status = batches_->ReadNext(batch);
    return status.ok() ? status : status_of(query_->explained(Error(Code::bad_usage, "{}", status.message())));
  }

 private:
  std::unique_ptr<OpenQuery> query_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
};

std::string literal(std::string_view text) {
  return fmt::format("decode(from_base64('{}'))", arrow::util::base64_encode(text));
}

std::string is_like(std::string_view column, const std::optional<std::string>& pattern) {
  return fmt::format("{} LIKE {} ESCAPE '\\'", column, literal(pattern.value_or("%")));
}

class SqlServer final : public sql::FlightSqlServerBase {
 public:
  explicit SqlServer(const SqlService& service) : service_(service) {
    using enum sql::SqlInfoOptions::SqlInfo;
    RegisterSqlInfo(FLIGHT_SQL_SERVER_NAME, std::string("Clearday"));
    RegisterSqlInfo(FLIGHT_SQL_SERVER_VERSION, std::string(CLEARDAY_VERSION));
    RegisterSqlInfo(FLIGHT_SQL_SERVER_ARROW_VERSION, std::string(ARROW_VERSION_STRING));
    RegisterSqlInfo(FLIGHT_SQL_SERVER_READ_ONLY, true);
    RegisterSqlInfo(FLIGHT_SQL_SERVER_SQL, true);
    RegisterSqlInfo(FLIGHT_SQL_SERVER_TRANSACTION, std::int32_t{0});
    RegisterSqlInfo(SQL_IDENTIFIER_QUOTE_CHAR, std::string("\""));
    RegisterSqlInfo(SQL_SEARCH_STRING_ESCAPE, std::string("\\"));
    RegisterSqlInfo(SQL_EXTRA_NAME_CHARACTERS, std::string());
    for (const auto list :
         {SQL_KEYWORDS, SQL_NUMERIC_FUNCTIONS, SQL_STRING_FUNCTIONS, SQL_SYSTEM_FUNCTIONS, SQL_DATETIME_FUNCTIONS})
      RegisterSqlInfo(list, std::vector<std::string>());
  }

  Info GetFlightInfoStatement(const Call& /*call*/, const sql::StatementQuery& command,
                              const af::FlightDescriptor& asked) override {
    ARROW_ASSIGN_OR_RAISE(std::string ticket, sql::CreateStatementQueryTicket(command.query));
    return info(asked, nullptr, std::move(ticket));
  }
  Stream DoGetStatement(const Call& call, const sql::StatementQueryTicket& ticket) override {
    return stream(call, ticket.statement_handle);
  }

  arrow::Result<sql::ActionCreatePreparedStatementResult> CreatePreparedStatement(
      const Call& call, const sql::ActionCreatePreparedStatementRequest& request) override {
    ARROW_ASSIGN_OR_RAISE(const auto empty, read(call, request.query, OpenQuery::Rows::none));
    return sql::ActionCreatePreparedStatementResult{empty->schema(), nullptr, request.query};
  }
  arrow::Status ClosePreparedStatement(const Call& /*call*/,
                                       const sql::ActionClosePreparedStatementRequest& /*request*/) override {
    return arrow::Status::OK();
  }
  Info GetFlightInfoPreparedStatement(const Call& /*call*/, const sql::PreparedStatementQuery& /*command*/,
                                      const af::FlightDescriptor& asked) override {
    return info(asked, nullptr, asked.cmd);
  }
  Stream DoGetPreparedStatement(const Call& call, const sql::PreparedStatementQuery& command) override {
    return stream(call, command.prepared_statement_handle);
  }

  Info GetFlightInfoCatalogs(const Call& /*call*/, const af::FlightDescriptor& asked) override {
    return info(asked, sql::SqlSchema::GetCatalogsSchema(), asked.cmd);
  }
  Stream DoGetCatalogs(const Call& call) override {
    return listed(table(call, "SELECT current_database()"), sql::SqlSchema::GetCatalogsSchema());
  }

  Info GetFlightInfoSchemas(const Call& /*call*/, const sql::GetDbSchemas& /*command*/,
                            const af::FlightDescriptor& asked) override {
    return info(asked, sql::SqlSchema::GetDbSchemasSchema(), asked.cmd);
  }
  Stream DoGetDbSchemas(const Call& call, const sql::GetDbSchemas& command) override {
    return listed(
        table(call,
              fmt::format("SELECT DISTINCT table_catalog, table_schema FROM information_schema.tables WHERE {} AND {}",
                          is_like("table_catalog", command.catalog),
                          is_like("table_schema", command.db_schema_filter_pattern))),
        sql::SqlSchema::GetDbSchemasSchema());
  }

  Info GetFlightInfoTableTypes(const Call& /*call*/, const af::FlightDescriptor& asked) override {
    return info(asked, sql::SqlSchema::GetTableTypesSchema(), asked.cmd);
  }
  Stream DoGetTableTypes(const Call& call) override {
    return listed(table(call, "SELECT 'TABLE'"), sql::SqlSchema::GetTableTypesSchema());
  }

  Info GetFlightInfoTables(const Call& /*call*/, const sql::GetTables& command,
                           const af::FlightDescriptor& asked) override {
    return info(asked, schema_of(command), asked.cmd);
  }
  Stream DoGetTables(const Call& call, const sql::GetTables& command) override {
    const bool wants_tables = command.table_types.empty() || std::ranges::contains(command.table_types, "TABLE");
    ARROW_ASSIGN_OR_RAISE(auto tables,
                          table(call, fmt::format("SELECT table_catalog, table_schema, table_name, 'TABLE' FROM "
                                                  "information_schema.tables WHERE {} AND {} AND {} AND {} ORDER BY 3",
                                                  wants_tables, is_like("table_catalog", command.catalog),
                                                  is_like("table_schema", command.db_schema_filter_pattern),
                                                  is_like("table_name", command.table_name_filter_pattern))));
    if (!command.include_schema) return listed(tables, schema_of(command));
    arrow::BinaryBuilder schemas;
    for (std::int64_t row = 0; row < tables->num_rows(); ++row) {
      ARROW_ASSIGN_OR_RAISE(const auto name, tables->column(2)->GetScalar(row));
      ARROW_ASSIGN_OR_RAISE(const auto empty, read(call, "FROM " + name->ToString(), OpenQuery::Rows::none));
      ARROW_ASSIGN_OR_RAISE(const auto bytes, arrow::ipc::SerializeSchema(*empty->schema()));
      ARROW_RETURN_NOT_OK(schemas.Append(std::string_view(*bytes)));
    }
    ARROW_ASSIGN_OR_RAISE(const auto column, schemas.Finish());
    return listed(tables->AddColumn(4, schema_of(command)->field(4), std::make_shared<arrow::ChunkedArray>(column)),
                  schema_of(command));
  }

  // Tools ask for these before they show a table. The views have no keys.
  Info GetFlightInfoPrimaryKeys(const Call& /*call*/, const sql::GetPrimaryKeys& /*command*/,
                                const af::FlightDescriptor& asked) override {
    return no_rows(asked, *sql::SqlSchema::GetPrimaryKeysSchema());
  }
  Info GetFlightInfoImportedKeys(const Call& /*call*/, const sql::GetImportedKeys& /*command*/,
                                 const af::FlightDescriptor& asked) override {
    return no_rows(asked, *sql::SqlSchema::GetImportedKeysSchema());
  }
  Info GetFlightInfoExportedKeys(const Call& /*call*/, const sql::GetExportedKeys& /*command*/,
                                 const af::FlightDescriptor& asked) override {
    return no_rows(asked, *sql::SqlSchema::GetExportedKeysSchema());
  }

 private:
  static std::shared_ptr<arrow::Schema> schema_of(const sql::GetTables& command) {
    return command.include_schema ? sql::SqlSchema::GetTablesSchemaWithIncludedSchema()
                                  : sql::SqlSchema::GetTablesSchema();
  }

  /// A query's schema is left to its stream, since the scale of its amounts depends on the files that it reads.
  static Info info(const af::FlightDescriptor& asked, const std::shared_ptr<arrow::Schema>& schema,
                   std::string ticket) {
    af::FlightEndpoint endpoint;
    endpoint.ticket.ticket = std::move(ticket);
    ARROW_ASSIGN_OR_RAISE(af::FlightInfo made, af::FlightInfo::Make(schema, asked, {endpoint}, -1, -1));
    return std::make_unique<af::FlightInfo>(std::move(made));
  }

  static Info no_rows(const af::FlightDescriptor& asked, const arrow::Schema& schema) {
    ARROW_ASSIGN_OR_RAISE(af::FlightInfo made, af::FlightInfo::Make(schema, asked, {}, 0, 0));
    return std::make_unique<af::FlightInfo>(std::move(made));
  }

  static Stream listed(const arrow::Result<std::shared_ptr<arrow::Table>>& rows,
                       const std::shared_ptr<arrow::Schema>& schema) {
    ARROW_RETURN_NOT_OK(rows);
    return std::make_unique<af::RecordBatchStream>(
        std::make_shared<arrow::TableBatchReader>(arrow::Table::Make(schema, (*rows)->columns())));
  }

  arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> read(const Call& call, const std::string& query,
                                                                OpenQuery::Rows rows) const {
    return guarded([&] -> arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> {
      ArrowArrayStream exported{};
      std::unique_ptr<OpenQuery> open = service_.query(token_of(call), query, rows, exported);
      ARROW_ASSIGN_OR_RAISE(auto batches, arrow::ImportRecordBatchReader(&exported));
      return std::make_shared<QueryReader>(std::move(open), std::move(batches));
    });
  }

  arrow::Result<std::shared_ptr<arrow::Table>> table(const Call& call, const std::string& query) const {
    ARROW_ASSIGN_OR_RAISE(const auto reader, read(call, query, OpenQuery::Rows::none));
    return reader->ToTable();
  }

  Stream stream(const Call& call, const std::string& query) const {
    ARROW_ASSIGN_OR_RAISE(const auto reader, read(call, query, OpenQuery::Rows::all));
    return std::make_unique<af::RecordBatchStream>(reader);
  }

  const SqlService& service_;
};

std::string content_of(const Path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

class FlightListener final : public net::Listener {
 public:
  FlightListener(const net::ListenOptions& wanted, SqlService service)
      : service_(std::move(service)), server_(service_) {
    const auto check = [&](const arrow::Status& status) {
      if (!status.ok())
        throw Error(Code::storage,
                    "cannot listen on {} for Flight SQL; choose another address with --flight, or give --no-flight",
                    wanted.endpoint.text());
    };
    const auto location = af::Location::Parse((wanted.tls ? "grpc+tls://" : "grpc+tcp://") + wanted.endpoint.text());
    check(location.status());
    af::FlightServerOptions options(*location);
    if (wanted.tls) options.tls_certificates = {{content_of(wanted.tls->certificate), content_of(wanted.tls->key)}};
    // The gate does the checking. Without a handler, a handshake would be refused as unknown.
    options.auth_handler = std::make_shared<af::NoOpAuthHandler>();
    options.middleware.emplace_back("gate", std::make_shared<Gate>(service_));
    options.builder_hook = [&](void* raw) {
      auto& builder = *static_cast<grpc::ServerBuilder*>(raw);
      builder.SetMaxReceiveMessageSize(static_cast<int>(most_message_bytes));
      builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(static_cast<int>(wanted.most_connections) + 8));
      builder.AddChannelArgument(GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS, static_cast<int>(wanted.most_connections));
      builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
                                 static_cast<int>(wanted.timeout.ns / millisecond.ns));
    };
    check(server_.Init(options));
  }

  std::uint16_t port() const override { return static_cast<std::uint16_t>(server_.port()); }
  void drain() override {
    // Tools keep a result open for as long as it is on the screen.
    const auto deadline = std::chrono::system_clock::now() + std::chrono::seconds(5);
    std::ignore = server_.Shutdown(&deadline);
  }

 private:
  SqlService service_;
  SqlServer server_;
};

}  // namespace
}  // namespace clearday::flight

extern "C" const void* clearday_flight_module() {
  using namespace clearday;
  static const flight::FlightModule module{
      [](const net::ListenOptions& options, flight::SqlService service) -> std::unique_ptr<net::Listener> {
        return std::make_unique<flight::FlightListener>(options, std::move(service));
      }};
  return &module;
}
