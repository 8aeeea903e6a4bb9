#include "server/routes.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "cli/commands.h"
#include "cli/window_options.h"
#include "corrections/corrections.h"
#include "corrections/type.h"
#include "daily/listing.h"
#include "daily/refunds.h"
#include "files/listing.h"
#include "query/reports.h"
#include "server/route_builder.h"
#include "server/shapes.h"

namespace clearday::server {
namespace {

using enum Role;

void add_server_routes(RouteTable& api) {
  using enum Route::Kind;
  api.own("GET /healthz", health, "health", "Whether the server is running", "{status}");
  api.own("GET /readyz", readiness, "readiness", "Whether all that it depends on works", "Readiness");
  api.own("GET /openapi.json", description, "description", "This description", "{*: any}");
  api.own("GET /metrics", metrics, "metrics", "Metrics for Prometheus", "").needs(viewer);
  api.object("GET /v1/me", "users me", "{name, role, owner, account}").needs(merchant);
  api.object("GET /v1/status", "status", "Status");
}

void add_ledger_routes(RouteTable& api) {
  api.posting("POST /v1/transfers", "post transfer", "Post one transfer", "NewTransfer");
  api.posting("POST /v1/transfer-batches", "post transfers", "Post transfers, all or none", "{items: [NewTransfer]}");
  api.posting("POST /v1/entries", "post entry", "Post one entry of any number of legs", "NewEntry");
  api.posting("POST /v1/entry-batches", "post entries", "Post entries, all or none", "{items: [NewEntry]}");
  api.object("GET /v1/entries/{id}", "ledger show",
             "{id, kind, time, booked, recorded, recorded_by, user, reference, description, reverses?, follows?, "
             "followed_by?, reversed_by?, legs: [{account, amount: amount, currency}]}");
  api.list("GET /v1/accounts", "accounts list",
           "{id, name, currency, type, control, timezone, cutoff, cutoff_ends_day, owner, floor: amount}")
      .needs(merchant);
  api.object("POST /v1/accounts/{account}/changes", "accounts change", "{changed: bool}");
  api.list("GET /v1/balances", "balances", "{account, currency, balance: amount}").needs(merchant);
  api.list("GET /v1/trial-balance", "ledger trial-balance", "{currency, type, account, debit: amount, credit: amount}");
  api.document("GET /v1/journal", "ledger export", {"journal"}).heavy();
  api.list("GET /v1/periods", "periods list", "{month, state}");
  api.object("POST /v1/periods/{month}/lock", "periods lock", "{month, already_locked: bool}").job();

  api.list("GET /v1/imports", "imports list", "{import: int, kind, file, entries: int, time, user}");
  for (const cli::Command& command : cli::import_commands()) {
    api.object("POST /v1/imports/" + command.name.substr(command.name.find(' ') + 1), command.name,
               "{added: int, unchanged: int, booked_later?: int, notes?: [text]}")
        .upload("file")
        .job();
  }
}

void add_statement_routes(RouteTable& api) {
  const std::string figures =
      "start, end, opening: amount, credits: amount, debits: amount, count: int, closing: amount, revision: int, "
      "currency}";
  api.list("GET /v1/statements", "statements list", "{account, " + figures).needs(merchant);
  api.list("GET /v1/accounts/{account}/statements", "statements history", "{period, " + figures).needs(merchant);
  api.document("GET /v1/statements/document", "statements show", {"json", "csv", "pdf", "txt"}, "StatementDocument")
      .needs(merchant);
  api.document("GET /v1/statements/archive", "statements export", {"zip"}).heavy();
  api.object("POST /v1/statements/runs", "statements run", "StatementRun").job();
}

void add_swap_routes(RouteTable& api) {
  api.list("GET /v1/swap/runs", "swap runs",
           "{day, run: int, state, positions: int, shards: int, shards_priced: int, started, settled}");
  api.object("POST /v1/swap/runs", "swap run", "SwapRun").without(cli::file_options()).job();
  api.object("POST /v1/swap/comparisons", "swap run", "SwapRun")
      .named("swap compare", "Price a night, post nothing, and compare with another system's charges")
      .with("--dry-run")
      .upload("--compare")
      .job();
  api.list("GET /v1/swap/charges", "swap charges", "{position, account, days: int, amount: amount, currency}");
  api.object("GET /v1/swap/charges/{position}", "swap explain", "{*: text}");
  api.list("GET /v1/swap/accrued", "swap accrued", "{position, account, accrued: amount, currency}");
  api.object("POST /v1/swap/confirmations", "swap confirm", "{confirmed: [text]}");
}

void add_file_routes(RouteTable& api) {
  api.list("GET /v1/sources", "sources list", "{name, role, timezone}");
  api.object("GET /v1/spec", "sources show", "{version: int, toml}");
  api.object("POST /v1/spec", "sources apply", "{version: int, changed: bool, files_to_reread: int}")
      .upload("spec")
      .needs(admin);
  api.list("GET /v1/spec/versions", "sources history", "{version: int, applied, user}");

  api.list("GET /v1/files", "files list", shape_of(file_columns()));
  api.object("POST /v1/files", "files add", "FileAdded").upload("file").job();
  api.object("POST /v1/imports/open-items", "import open-items", "FileAdded").upload("file").job();
  api.object("POST /v1/files/preview", "inspect",
             "{format, rows: int, controls, totals: {*: {credits: amount, debits: amount}}, "
             "failed_controls: [{what, stated, computed}], notes: [text], proposed_spec?, "
             "first_rows: [{line: int, key, kind, amount: amount, fee: amount, currency, status, time, batch}]}")
      .upload("file")
      .safe()
      .heavy();
  api.list("GET /v1/files/due", "files due", "{source, day, state, due}");
  api.list("GET /v1/files/rejected", "files rejected", "{source, day, copy, reason}");
  api.object("GET /v1/files/paths", "files paths", "{paths: [text]}");
  api.list("POST /v1/files/inbox", "files inbox", "{file, outcome, detail}").job();
  api.object("POST /v1/files/reread", "files reread", "{files: int}").job();
  api.object("POST /v1/files/{id}/update", "files update", "FileAdded").upload("file").job();
  api.object("POST /v1/files/{id}/delete", "files delete", "FileAdded").upload("file").job();
  api.object("POST /v1/files/{id}/withdraw", "files withdraw", "{id: int, already_withdrawn: bool}");
}

void add_reconciliation_routes(RouteTable& api) {
  api.list("GET /v1/runs", "runs list",
           "{run: int, as_of, user, sources_version: int, last_file: int, rows_read: int}");
  api.object("POST /v1/runs", "reconcile", "DaySummary").demands("--day").without(cli::file_options()).job();
  api.object("POST /v1/close", "close",
             "{day, waiting_for: [text], reconciliation?: DaySummary, swap?: SwapRun, statements?: StatementRun, "
             "monthly_statements?: StatementRun}")
      .job();

  api.list("GET /v1/breaks", "breaks list", "Break");
  api.object("GET /v1/breaks/count", "breaks count", "{count: int}");
  api.object("GET /v1/breaks/{id}", "breaks show",
             "{id: int, leg, kind, key, type, differences, day, currency, difference: amount, state, age_days, "
             "assignee, flagged, remaining: amount, history: [{time, user, event, state, note}], "
             "rows: [{side, file: count, line: count, day, currency, amount: amount, fee: amount, status, time}]}");
  for (const std::string decision : {"assign", "note", "explain", "reopen", "match", "unmatch"})
    api.object("POST /v1/breaks/" + decision, "breaks " + decision, "{changed: int}");
  api.object("GET /v1/trace", "trace",
             "{key, records: [{source, day, file: count, line: count, keys, type, currency, amount: amount, "
             "fee: amount, status, time}], outcomes: [{leg, key, outcome, differences}], "
             "breaks: [{id: int, leg, key, kind, day, state, assignee}], "
             "corrections: [{id, type, state, proposer, reason}], refunds: [Refund], "
             "entries: [{id, kind, booked, account, amount: amount, currency}], "
             "statements: [{account, period, revision: int}]}");

  api.list("GET /v1/refunds", "refunds list", "Refund");
  api.list("POST /v1/refunds/exports", "refunds export", "{instruction, source, payment, amount: amount, currency}");
  api.object("POST /v1/remittances", "remittances record", "{id, added: bool}");
  for (const Report& report : all_reports())
    api.list(fmt::format("GET /v1/reports/{}", report.name), fmt::format("reports {}", report.name),
             shape_of(report.columns));
}

void add_correction_routes(RouteTable& api) {
  api.list("GET /v1/corrections", "corrections list",
           "{id, type, state, entries: int, batches, proposer, approver, proposed, changed, reason, ticket}");
  api.object("GET /v1/corrections/{id}", "corrections show", "Correction");
  for (const CorrectionType& type : correction_types()) {
    RouteBuilder route = type.name == "undo"
                             ? api.object("POST /v1/corrections/{correction}/undo", "corrections undo", "Correction")
                             : api.object(fmt::format("POST /v1/proposals/{}", type.name),
                                          fmt::format("corrections propose {}", type.name), "Correction");
    route.job();
    if (type.read_file != nullptr) route.upload("--file");
  }
  const auto step = [&](const std::string& name) {
    return api.object("POST /v1/corrections/{id}/" + name, "corrections " + name, "Correction");
  };
  step("approve").needs(approver).job();
  step("reject").needs(approver);
  step("withdraw");
  step("pause");
  step("resume").job();
}

void add_query_routes(RouteTable& api) {
  api.table("POST /v1/sql", "sql").without({{"--timeout"}}).safe().heavy();
  api.table("POST /v1/windows", "window")
      .upload("file")
      .without(cli::live_options())
      .without({{"--live"}})
      .safe()
      .heavy();
}

void add_operation_routes(RouteTable& api) {
  api.list("GET /v1/jobs", "jobs list", "{job: int, kind, day, state, failures: int, due, message}");
  api.list("GET /v1/jobs/schedule", "jobs schedule", "{kind, timezone, cutoff, day, ends, waiting_for}");
  api.object("GET /v1/jobs/{job}", "jobs show",
             "{job: int, kind, day, detail, state, failures: int, due, message, "
             "history: [{time, state, worker, message}]}");
  api.own("GET /v1/jobs/{job}/result", Route::Kind::job_result, "jobs result",
          "The answer to a request of yours that became a job", "any",
          {{"job", "NUMBER", "The job", cli::Option::Use::required}})
      .needs(viewer);
  api.object("POST /v1/jobs/{job}/retry", "jobs retry", "{job: int, state}");

  api.list("GET /v1/users", "users list", "{name, role, token, owner, account}");
  api.object("POST /v1/users", "users add", "{name, token}").needs(admin).secret();
  api.object("POST /v1/users/{name}/renew", "users renew", "{name, token}").needs(merchant).secret();
  api.object("POST /v1/users/{name}/revoke", "users revoke", "{name, already_revoked: bool}").needs(merchant);
  api.list("GET /v1/settings", "settings list", "{name, value, meaning}");
  api.object("POST /v1/settings/{name}", "settings set", "{*: text}").needs(admin);

  api.list("GET /v1/topics", "topics list", "{topic, into, source, complete_through, lag: int}");
  api.object("POST /v1/topics", "topics add", "{topic, changed: bool}").needs(admin);
  api.object("POST /v1/topics/{topic}/remove", "topics remove", "{topic, changed: bool}").needs(admin);
  api.list("GET /v1/topics/{topic}/windows", "topics windows",
           "{start, end, key, count: int, sum, min, max, complete}");
  api.list("GET /v1/dead-letters", "dead-letters list",
           "{letter: int, state, topic, partition: int, offset: int, sent, reason, key, value, note}");
  api.object("POST /v1/dead-letters/resolve", "dead-letters resolve", "{resolved: int}");
  api.object("POST /v1/dead-letters/{letter}/retry", "dead-letters retry", "{letter: int, already_taken: bool}");
  api.list("GET /v1/audit", "audit export", shape_of(audit_columns()));
  api.object("POST /v1/verifications", "verify",
             "{ok: bool, entries: int, chain_head, finding_count: int, findings: [text], proposed?: [text]}")
      .job();
  api.object("POST /v1/backups", "backup", "{rows: int, files: int, chain_head, folder}").needs(admin).job();
}

std::string correction_shape() {
  std::string shape =
      "{id, type, state, note, parameters: {*: text}, reason, ticket, proposer, approver, entries: int, batches, "
      "statements_revised: int, executed: [{account, currency, before: amount, after: amount}], "
      "history: [{time, state, user, note}]";
  for (const std::vector<std::string>& table : preview_tables())
    shape += fmt::format(", {}: [{{{}}}]", table.front(), fmt::join(table | std::views::drop(1), ", "));
  return shape + '}';
}

}  // namespace

const std::map<std::string, std::string>& named_shapes() {
  constexpr std::string_view turnover = "credits: amount, debits: amount, count: int";
  static const std::string figures =
      fmt::format("revision: int, opening: amount, {0}, closing: amount, kinds: {{*: {{{0}}}}}", turnover);
  static const std::map<std::string, std::string> shapes = {
      {"Problem", "{type, title, status: int, code, detail, rows?: [{line: int, problem}]}"},
      {"Accepted", "{job: int, state, result}"},
      {"Readiness", "{status, components: {*: bool}}"},
      {"Table", "{columns: [{name, type}], rows: [[text]], truncated: bool}"},
      {"NewTransfer", "{id?, from, to, amount: amount, currency, time?, kind?, reference?, description?}"},
      {"NewEntry", "{id?, legs: [{account, amount: amount}], time?, kind?, reference?, description?}"},
      {"Posted", "{id?, added: int, unchanged: int}"},
      {"Break", shape_of(break_columns())},
      {"Refund", shape_of(refund_columns())},
      {"Correction", correction_shape()},
      {"FileAdded", "{id: int, added: bool, source, day, rows: int, state, sha256}"},
      {"DaySummary",
       "{day, run: int, legs: {*: {*: int}}, open_breaks: int, open_from_earlier_days: int, proof?: any, "
       "failed_attempts?: any, sources?: any, missing_files: [{source, day, state, due}]}"},
      {"SwapRun",
       "{already_settled: bool, positions: int, totals: {*: amount}, accrued: {*: amount}, skipped_nights: [text], "
       "difference_count: int, differences: [text], comparison?: any}"},
      {"StatementRun", "{issued: int, revised: int, unchanged: int, revised_in_other_periods: int, waiting: int}"},
      {"StatementFigures", '{' + figures + '}'},
      {"StatementDocument",
       "{holder, period, accounts: [{account, name, currency, timezone, start, end, issued, " + figures +
           ", previous: StatementFigures or null, lines: [{id, time, booked, local_time, kind, reference, "
           "description, amount: amount, balance: amount, new: bool, "
           "items?: [{id, description, amount: amount}]}]}]}"},
      {"Status",
       "{day, now, state, open_breaks: int, approvals: int, "
       "waiting_for: [{what, subject, until}], "
       "files: [{source, state, due, rows: int}], "
       "legs: [{leg, matched: int, broken: int, open: int, in_transit: int}], "
       "trend: [{day, matched: int, broken: int}], "
       "at_risk: [{currency, amount: amount, breaks: int}], "
       "swap: [{state, shards: int, shards_priced: int}], "
       "zones: [{timezone, cutoff, start, end, accounts: int, issued: int, state}], "
       "alerts: [{type, subject, message}]}"}};
  return shapes;
}

const std::vector<Route>& all_routes() {
  static const std::vector<Route> routes = [] {
    RouteTable api;
    for (const auto add : {add_server_routes, add_ledger_routes, add_statement_routes, add_swap_routes, add_file_routes,
                           add_reconciliation_routes, add_correction_routes, add_query_routes, add_operation_routes})
      add(api);
    return std::move(api).finish();
  }();
  return routes;
}

const Route& route_named(std::string_view name) {
  const auto found = std::ranges::find(all_routes(), name, &Route::name);
  if (found == all_routes().end()) throw Error(Code::not_found, "this server has no route {}; upgrade it", name);
  return *found;
}

}  // namespace clearday::server
