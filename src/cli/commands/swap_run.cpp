#include "cli/commands.h"
#include "cli/output.h"
#include "cli/reconcile_options.h"
#include "cli/reports.h"
#include "close/swap_links.h"

namespace clearday::cli {
namespace {

Status run_in_shadow(const Invocation& given, Book& book, Date night) {
  const Path folder =
      given.has("--out") ? Path(given.value("--out")) : book.home() / "reconciliation" / to_string(night) / "swap";
  const auto [run, comparison] =
      shadow_run(book, night, folder, given.text("--compare"), given.read_options(), budget_from(given, folder));
  Object object = to_object(run);
  if (comparison) object.add_json("comparison", comparison->summary_json);
  print_result(given.json(), object, run.describe());
  if (comparison && !given.json()) print_report(*comparison, folder);
  return status_for(comparison && comparison->breaks() > 0);
}

Status run(const Invocation& given) {
  const Date night = given.date("--day");
  const bool is_shadow = given.has("--compare") || given.has("--out");
  if (is_shadow && !given.has("--dry-run")) throw Error(Code::bad_usage, "--compare and --out go with --dry-run");
  Book book = given.open_book(given.has("--dry-run") ? Access::read : Access::write);
  if (is_shadow) return run_in_shadow(given, book, night);
  const SwapRun result = given.has("--dry-run") ? dry_run_swap(book, night) : run_swap(book, night);
  print_result(given.json(), to_object(result), result.describe());
  return status_for(result.differences.count > 0);
}

}  // namespace

Command swap_run_command() {
  return {"swap run", "Charge or pay every position that was open at the night's cut-off", "--day 2026-03-11",
          Options{{"--dry-run", "", "Price the night, and post nothing", Option::Use::flag},
                  {"--compare", "FILE", "Hold the dry run against another system's position, amount and currency"},
                  {"--out", "DIR", "Where to write the dry run's charges and breaks (default: in the book's folder)"}} +
              day_options() + file_options(),
          run};
}

}  // namespace clearday::cli
