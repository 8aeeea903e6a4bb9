#include "cli/command.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book();
  const StatementRun result = run_statements(book, given.date("--day"));
  print_result(given.json(), to_object(result),
               describe(result) + (result.waiting > 0 ? "\nWaiting: " + result.why_waiting() : ""));
  return status_for(result.waiting > 0);
}

}  // namespace

Command statements_run_command() {
  return {"statements run", "Issue each account's statement for its local day, and revise any that changed",
          "--day 2026-03-08", day_options(), run};
}

}  // namespace clearday::cli
