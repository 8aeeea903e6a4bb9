#include "cli/commands.h"
#include "cli/progress_line.h"
#include "cli/reconcile_options.h"
#include "cli/reports.h"

namespace clearday::cli {
namespace {

std::optional<Path> out_folder(const Invocation& given) {
  if (!given.has("--out")) return std::nullopt;
  if (given.value("--out").empty()) throw Error(Code::bad_usage, "--out is empty; name a folder");
  return given.value("--out");
}

Status reconcile_files(const Invocation& given) {
  const std::optional<Path> out = out_folder(given);
  if (!out || given.has("--run") || given.has("--afresh"))
    throw Error(Code::bad_usage, "give --out DIR with the files to compare, or --day DATE for a book's stored files");
  const Spec spec = completed(spec_from(given));
  const Budget budget = budget_from(given, *out);
  const Reconciliation result =
      with_progress([&](Progress& progress) { return reconcile(spec, *out, budget, progress); });
  given.json() ? print(result.summary_json) : print_report(result, *out);
  return status_for(result.breaks() > 0);
}

Status reproduce_run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Budget budget = budget_from(given, book.home());
  const Transaction snapshot = book.snapshot();
  Findings findings;
  const RunState state = with_progress(
      [&](Progress& progress) { return reproduce(book, given.number("--run"), budget, progress, findings); });
  if (findings.count > 0)
    throw Error(Code::storage, "the run does not come out as it did; run clearday verify{}", findings.describe());
  const DaySummary summary = summarise(book, state, given.date("--day"), Decisions::left_out);
  if (const std::optional<Path> out = out_folder(given))
    write_results(book, state, summary, Decisions::left_out, *out, budget);
  given.json() ? print(summary.json) : print_report(summary);
  if (!given.json())
    print(fmt::format("Run {}, as of {}, came out as it did then.\n", state.run.number, to_string(state.run.as_of)));
  return status_for(summary.open_breaks > 0 || summary.lacks_files());
}

Status reconcile_stored(const Invocation& given) {
  const Date day = given.date("--day");
  Book book = given.open_book(Access::write);
  const Budget budget = budget_from(given, book.home());
  const Scope scope = given.has("--afresh") ? Scope::everything : Scope::what_changed;
  const DayReconciliation result = with_progress(
      [&](Progress& progress) { return reconcile_day(book, day, scope, out_folder(given), budget, progress); });
  if (given.json()) {
    print(result.summary.json);
  } else {
    print_report(result.summary);
    for (const FileWait& file : result.summary.files)
      print(fmt::format("{}: {}\n", file.is_dormant ? "Note" : "Waiting", file.describe()));
    print(result.describe() + '\n');
  }
  return status_for(result.needs_attention());
}

Status run(const Invocation& given) {
  if (!given.has("--day")) return reconcile_files(given);
  for (const Option& option : reconcile_options()) {
    if (given.has(option.name) && !std::ranges::contains(budget_options(), option.name, &Option::name))
      throw Error(Code::bad_usage,
                  "--day reconciles the book's stored files, and takes no {}; see files add and sources apply",
                  option.name);
  }
  return given.has("--run") ? reproduce_run(given) : reconcile_stored(given);
}

}  // namespace

Command reconcile_command() {
  return {
      "reconcile", "Compare the platform's records with the channel's and the provider's",
      "--platform platform.csv --channel channel.csv --provider provider.csv --out results",
      Options{{"--out", "DIR", "Where to write breaks.csv and summary.json"},
              {"--day", "DATE", "Reconcile the book's stored files, and report on this day"},
              {"--afresh", "", "With --day: match every row again, and not only what has changed", Option::Use::flag},
              {"--run", "N", "With --day: reproduce that earlier run, and change nothing"}} +
          reconcile_options() + book_options(),
      run};
}

}  // namespace clearday::cli
