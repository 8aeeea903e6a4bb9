#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/reconcile_options.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Date day = given.date("--day");
  Book book = given.open_book(Access::write);
  const Budget budget = budget_from(given, book.home());
  const DayClose result = with_progress([&](Progress& progress) { return close_day(book, day, budget, progress); });

  if (given.json()) {
    Object object;
    object.add("day", to_string(day)).add("waiting_for", result.waiting_for);
    if (result.reconciliation) object.add_json("reconciliation", result.reconciliation->summary.json);
    if (result.swap) object.add("swap", to_object(*result.swap));
    if (result.statements) object.add("statements", to_object(*result.statements));
    if (result.monthly_statements) object.add("monthly_statements", to_object(*result.monthly_statements));
    print(object.text() + '\n');
  } else {
    print_report(result);
  }
  return status_for(result.needs_attention());
}

}  // namespace

Command close_command() {
  return {"close", "Reconcile the day's files, charge its swap and issue its statements", "--day 2026-03-11",
          day_options() + budget_options(), run};
}

}  // namespace clearday::cli
