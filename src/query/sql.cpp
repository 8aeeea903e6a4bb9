// A query is planned first, against empty tables. The plan says which views it reads, and how it narrows their days.
#include "query/sql.h"

#include <fmt/ranges.h>

#include <chrono>
#include <ranges>
#include <thread>

#include "core/json.h"
#include "core/machine.h"
#include "core/time_text.h"
#include "query/views.h"

namespace clearday {
namespace {

constexpr std::size_t most_query_bytes = std::size_t{1} << 20;

/// What DuckDB's process may have beyond the limit that DuckDB keeps to: its code, and what it does not count.
constexpr std::uint64_t spare_memory_bytes = std::uint64_t{512} << 20;

std::vector<TextRow> rows_of(SqlSession& session, const std::string& sql) {
  std::vector<TextRow> rows;
  session.run(sql, {.row = [&](const TextRow& cells) { rows.push_back(cells); }});
  return rows;
}

/// For each scan of each table, its filters.
void find_scans(const Json& node, std::map<std::string, std::vector<std::vector<std::string>>>& scans) {
  if (node.contains("extra_info") && node["extra_info"].contains("Table")) {
    const Json& info = node["extra_info"];
    const auto table = info["Table"].get<std::string>();
    const Json filters = info.value("Filters", Json::array());
    scans[table.substr(table.rfind('.') + 1)].push_back(filters.is_array() ? filters.get<std::vector<std::string>>()
                                                                           : std::vector{filters.get<std::string>()});
  }
  for (const Json& child : node.is_array() ? node : node.value("children", Json::array())) find_scans(child, scans);
}

class QueryRunner final : public OpenQuery {
 public:
  QueryRunner(Book& book, const SqlRequest& request)
      : request_(request),
        deadline_(std::chrono::steady_clock::now() + std::chrono::nanoseconds(request.time_limit.ns)),
        views_(record_views()),
        snapshot_(std::in_place, book.database(), Transaction::Mode::snapshot),
        files_(book.database(), request.state.link(book.database())),
        state_(RunState::read(book.database(), request.state.run_number(book.database()))),
        source_{book, files_, state_, scratch_.path(), [this] { check_time(); }} {
    if (request.query.size() > most_query_bytes || !is_utf8(request.query) || request.query.contains('\0'))
      throw Error(Code::over_limit, "a query is UTF-8 text of at most 1 MiB");
    views_.append_range(book_views());
  }

  void run(const SqlSession::Result& result) {
    explaining([&] {
      start(Rows::all).run(request_.query, result);
      check_time();
    });
  }

  void stream(Rows rows, ArrowArrayStream& into) {
    explaining([&] { start(rows).stream(request_.query, into); });
  }

  Error explained(const Error& error) const override {
    if (std::chrono::steady_clock::now() >= deadline_) return out_of_time();
    // One of DuckDB's threads stops the others when it fails, and theirs may be the error that is reported.
    if (std::string_view(error.what()).starts_with("INTERRUPT"))
      return {Code::bad_usage,
              "the query failed on a late row, perhaps in a cast; to see why, ask only for count(DISTINCT COLUMNS(*)) "
              "of it"};
    if (!std::string_view(error.what()).contains("Out of Memory")) return error;
    return {Code::over_limit,
            "the query needs more memory than it may use; narrow it, or give clearday sql more --memory"};
  }

 private:
  static Error out_of_time() {
    return {Code::timeout, "the query ran out of time; narrow it, or raise --timeout (on a server, --query-timeout)"};
  }

  void check_time() const {
    if (std::chrono::steady_clock::now() >= deadline_) throw out_of_time();
  }

  void explaining(const std::function<void()>& work) const {
    try {
      work();
    } catch (const Error& error) {
      throw explained(error);
    }
  }

  SqlSession& start(Rows rows) {
    const std::map<std::string_view, std::string> definitions = plan(rows);
    snapshot_.reset();
    session_->start_over();
    define(definitions);
    return *session_;
  }

  /// A client may have stopped reading, and must hold nothing once the time is up.
  void end_at_deadline(const std::stop_token& stop) {
    const std::chrono::nanoseconds left = deadline_ - std::chrono::steady_clock::now();
    if (!sleep_unless_stopped(stop, {left.count()})) return;
    session_->cancel();
    std::error_code ignored;
    std::filesystem::remove_all(scratch_.path(), ignored);
  }

  /// A view with no definition is an empty table.
  void define(const std::map<std::string_view, std::string>& definitions, std::string_view more_settings = "") {
    session_->run(
        fmt::format("SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET "
                    "allow_persistent_secrets = false; SET GLOBAL TimeZone = 'UTC'; "
                    "SET GLOBAL Calendar = 'gregorian'; SET memory_limit = '{0}B'; SET threads = {1}; SET "
                    "temp_directory = {2}; SET max_temp_directory_size = '{3}B'; "
                    "SET allowed_paths = [{4}]; {5} SET enable_external_access = false; SET lock_configuration = true",
                    request_.memory_bytes, usable_cores(), sql_literal((scratch_.path() / "spill").string()),
                    8 * request_.memory_bytes, fmt::join(source_.paths | std::views::transform(sql_literal), ", "),
                    more_settings),
        {});
    for (const View& view : views_) {
      const auto columns = view.columns(source_) | std::views::transform([&](const ListColumn& column) {
                             return fmt::format("{} {}", sql_name(column.name), view.type_of(column, 6));
                           }) |
                           std::ranges::to<std::vector>();
      const auto definition = definitions.find(view.name);
      session_->run(definition == definitions.end()
                        ? fmt::format("CREATE TABLE {} ({})", view.name, fmt::join(columns, ", "))
                        : fmt::format("CREATE VIEW {} AS {}", view.name, definition->second),
                    {});
    }
  }

  void refuse_unless_one_select(SqlSession& session) const {
    const Json parsed =
        Json::parse(rows_of(session, fmt::format("SELECT json_serialize_sql({})::VARCHAR", sql_literal(request_.query)))
                        .at(0)
                        .at(0),
                    nullptr, false);
    if (parsed.is_object() && parsed.value("error_type", "") == "parser")
      throw Error(Code::bad_usage, "{}", parsed.value("error_message", ""));
    if (!parsed.is_object() || parsed.value("statements", Json::array()).size() != 1)
      throw Error(Code::forbidden,
                  "sql runs one SELECT, DESCRIBE or SHOW; nothing that writes, sets or loads. A PIVOT needs its "
                  "values, as ON currency IN ('USD')");
  }

  /// Those that some scan lets through. A filter on any other column cannot be tried here, and narrows nothing.
  static Slices wanted(SqlSession& session, const View& view, const Slices& all,
                       const std::vector<std::vector<std::string>>& scans) {
    const auto values = all | std::views::transform([](const Slice& slice) {
                          return fmt::format("(DATE '{}', {})", to_string(slice.first), sql_literal(slice.second));
                        });
    const std::string table = fmt::format("(VALUES {}) slices(day, {})", fmt::join(values, ", "),
                                          view.part_column.empty() ? "no_part" : view.part_column);
    Slices result;
    for (const std::vector<std::string>& filters : scans) {
      Slices left = all;
      for (std::string_view filter : filters) {
        consume(filter, "optional: ");
        if (!filter.contains("day") && (view.part_column.empty() || !filter.contains(view.part_column))) continue;
        try {
          for (const TextRow& row : rows_of(session, fmt::format("FROM {} WHERE ({}) IS NOT TRUE", table, filter)))
            left.erase({parse_date(row[0]).value_or(Date{}), row[1]});
        } catch (const Error&) {
          continue;
        }
      }
      result.merge(left);
    }
    return result;
  }

  std::map<std::string_view, std::string> plan(Rows rows) {
    // What DuckDB knows of an empty table must not shape the plan.
    define({}, "SET disabled_optimizers = 'statistics_propagation';");
    refuse_unless_one_select(*session_);
    if (rows == Rows::none) return {};
    std::map<std::string, std::vector<std::vector<std::string>>> scans;
    for (const TextRow& row : rows_of(*session_, "EXPLAIN (FORMAT json)\n" + request_.query))
      find_scans(Json::parse(row.at(1)), scans);
    std::map<std::string_view, std::string> definitions;
    for (const View& view : views_) {
      const auto found = scans.find(std::string(view.name));
      if (found == scans.end()) continue;
      const Slices all = view.slices(source_);
      const Slices slices = all.empty() ? all : wanted(*session_, view, all, found->second);
      if (!slices.empty()) definitions[view.name] = view.define(source_, slices);
    }
    return definitions;
  }

  SqlRequest request_;
  std::chrono::steady_clock::time_point deadline_;
  std::vector<View> views_;
  ScratchFolder scratch_;
  std::optional<Transaction> snapshot_;
  FileList files_;
  RunState state_;
  ViewSource source_;
  std::unique_ptr<SqlSession> session_ =
      parquet_module().open_sql(request_.memory_bytes + (request_.memory_bytes / 4) + spare_memory_bytes);
  std::jthread watchdog_{[this](const std::stop_token& stop) { end_at_deadline(stop); }};
};

}  // namespace

std::int64_t EarlierState::link(Database& database) const {
  if (run && known_at) throw Error(Code::bad_usage, "give either --run or --known-at");
  if (run) return read_run(database, *run).link;
  return known_at ? database.integer("SELECT max(link) FROM chain WHERE recorded <= $1", {known_at}).value_or(0)
                  : latest_link;
}

std::int64_t EarlierState::run_number(Database& database) const {
  return run ? *run : last_seq_at(database, "runs", link(database));
}

void run_sql(Book& book, const SqlRequest& request, const SqlSession::Result& result) {
  QueryRunner(book, request).run(result);
}

std::unique_ptr<OpenQuery> stream_sql(Book& book, const SqlRequest& request, OpenQuery::Rows rows,
                                      ArrowArrayStream& into) {
  auto runner = std::make_unique<QueryRunner>(book, request);
  runner->stream(rows, into);
  return runner;
}

}  // namespace clearday
