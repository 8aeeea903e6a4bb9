#include "cli/commands.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Period period = given.period();
  Book book = given.open_book(Access::write);
  const StatementRun result = run_statements(book, period);
  print_result(given.json(), to_object(result),
               result.describe() + (result.waiting > 0 ? "\nWaiting: " + result.why_waiting() : ""));
  return status_for(result.waiting > 0);
}

}  // namespace

Command statements_run_command() {
  return {"statements run", "Issue each account's statement for its local day or month, and revise any that changed",
          "--day 2026-03-08", period_options(), run};
}

}  // namespace clearday::cli
