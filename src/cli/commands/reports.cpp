#include "query/reports.h"

#include "cli/commands.h"
#include "cli/list_file.h"
#include "cli/output.h"
#include "core/time_text.h"
#include "daily/daily.h"
#include "ledger/postings.h"

namespace clearday::cli {
namespace {

Period days_from(const Invocation& given, Report::Span span) {
  const bool has_range = given.has("--from") || given.has("--to");
  if (given.has("--day") || given.has("--month")) {
    if (has_range) throw Error(Code::bad_usage, "give one of --day, --month, or --from and --to");
    return given.period();
  }
  if (span == Report::Span::some_days && !has_range)
    throw Error(Code::bad_usage, "give --day, --month, or --from and --to");
  const Period days{PeriodUnit::day, given.has("--from") ? given.date("--from") : before_all_days,
                    given.has("--to") ? given.date("--to") + 1 : after_all_days};
  if (days.first >= days.end) throw Error(Code::bad_usage, "--to is before --from");
  return days;
}

Status run(const Report& report, const Invocation& given) {
  const Period days = days_from(given, report.span);
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const RunState state = RunState::read(book.database());
  const ReportRequest request{book, state, days, given.text("--leg")};
  if (request.leg) state.run.leg(*request.leg);
  if (has_unreconciled_changes(book.database()))
    print_note("the book has changed since its last run, and this report is as of that; run clearday reconcile");
  print_or_save_list(given, std::string(report.name), report.columns,
                     [&](const TextRowSink& add) { report.run(request, add); });
  return Status::done;
}

}  // namespace

std::vector<Command> reports_commands() {
  const Options common = Options{{"--leg", "NAME", "Only this leg"}} + list_file_options();
  const Options month =
      Options{{"--month", "MONTH", "The month, like 2026-03", Option::Use::required}} + book_options();
  const Options days =
      Options{{"--from", "DATE", "The first day"}, {"--to", "DATE", "The last day"}} + period_options();
  std::vector<Command> commands;
  for (const Report& report : all_reports()) {
    commands.push_back({fmt::format("reports {}", report.name), std::string(report.summary),
                        fmt::format("--month 2026-03 --out {}.xlsx", report.name),
                        common + (report.span == Report::Span::a_month ? month : days),
                        [&report](const Invocation& given) { return run(report, given); }});
  }
  return commands;
}

}  // namespace clearday::cli
