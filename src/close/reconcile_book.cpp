#include "close/reconcile_book.h"

#include <fmt/ranges.h>

#include "core/machine.h"
#include "files/files.h"
#include "streams/records.h"
#include "streams/topics.h"

namespace clearday {

std::string BookReconciliation::describe() const {
  std::string text = fmt::format("Run {} read {}: {} opened, {} cleared", run.number, counted(run.rows_read, "row"),
                                 counted(run.opened, "break"), grouped(run.cleared));
  if (run.flagged > 0) text += fmt::format(", {} flagged as changed beneath a decision", grouped(run.flagged));
  if (review.decided > 0) text += fmt::format(", {} decided by rules", grouped(review.decided));
  text += '.';
  if (!review.voided.empty()) text += fmt::format("\nVoided: {}", fmt::join(review.voided, ", "));
  if (!review.proposed.empty()) text += fmt::format("\nProposed: {}", fmt::join(review.proposed, ", "));
  return text + review.notes.describe();
}

bool is_set_up_to_reconcile(Database& database) {
  return last_seq(database, "source_files") + last_seq(database, "specs") > 0 ||
         std::ranges::contains(topics_of(database), TopicFeed::records, &Topic::feed);
}

BookReconciliation reconcile_book(Book& book, Scope scope, const Budget& budget, Progress& progress) {
  book.user(Role::operator_role);
  book.check_home();
  // Runs on one machine take turns, so that the second has little left to do.
  make_folders(book.home() / "items");
  const File turn = File::lock_folder(book.home() / "items");
  copy_ledger_sources(book);
  store_waiting_records(book);
  const RunReport run = bring_up_to_date(book, scope, budget, progress);
  return {run, review_breaks(book, progress)};
}

DayReconciliation reconcile_day(Book& book, Date day, Scope scope, const std::optional<Path>& out, const Budget& budget,
                                Progress& progress) {
  if (!is_set_up_to_reconcile(book.database()))
    throw Error(Code::missing_input,
                "the book has no files to reconcile; add them with clearday files add FILE --source NAME --day {}",
                to_string(day));
  DayReconciliation result{reconcile_book(book, scope, budget, progress)};
  const Transaction snapshot = book.snapshot();
  const RunState state = RunState::read(book.database());
  result.summary = summarise(book, state, day, Decisions::counted);
  if (out) write_results(book, state, result.summary, Decisions::counted, *out, budget);
  return result;
}

Budget usual_budget(const Book& book) { return Budget::within(usable_memory_bytes() / 2, usable_cores(), book.home()); }

}  // namespace clearday
