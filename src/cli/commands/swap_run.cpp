#include "cli/commands.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const SwapRun result = run_swap(book, given.date("--day"));
  print_result(given.json(), to_object(result), result.describe());
  return status_for(result.differences.count > 0);
}

}  // namespace

Command swap_run_command() {
  return {"swap run", "Charge or pay every position that was open at the night's cut-off", "--day 2026-03-11",
          day_options(), run};
}

}  // namespace clearday::cli
