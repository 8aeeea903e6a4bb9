#include "close/close.h"

#include "close/schedule.h"
#include "streams/dead_letters.h"

namespace clearday {

bool DayClose::needs_attention() const {
  return !waiting_for.empty() || (reconciliation && reconciliation->needs_attention()) ||
         (swap && swap->differences.count > 0);
}

DayClose close_day(Book& book, Date day, const Budget& budget, Progress& progress) {
  book.refuse_before_start(day);
  DayClose result;
  {
    const Transaction snapshot = book.snapshot();
    for (const auto& [topic, until] : topics_behind(book, day))
      result.waiting_for.push_back(
          fmt::format("topic {}, until a worker with --kafka has read all that it had by {} and the grace", topic,
                      to_string(until)));
    if (const std::int64_t letters = count_open_dead_letters(book.database()); letters > 0)
      result.waiting_for.push_back(fmt::format("{}; see clearday dead-letters list",
                                               counted(static_cast<std::uint64_t>(letters), "dead letter")));
  }
  if (is_set_up_to_reconcile(book.database())) {
    for (const FileWait& file :
         result.reconciliation.emplace(reconcile_day(book, day, Scope::what_changed, {}, budget, progress))
             .summary.files) {
      if (!file.is_dormant) result.waiting_for.push_back(file.describe());
    }
  }

  if (has_positions(book.database())) {
    progress.begin("Charging swap", 0);
    try {
      if (const std::optional<Instant> complete = complete_by_input(book.database(), Feed::positions))
        refuse_unless_positions_complete(book.database(), day, *complete);
      result.swap = run_swap(book, day);
    } catch (const Error& error) {
      if (error.code() != Code::not_due && error.code() != Code::missing_input) throw;
      // Statements issued now would only have to be revised.
      result.waiting_for.insert(result.waiting_for.end(), {error.what(), "the statements wait for the swap"});
      return result;
    }
  }

  progress.begin("Issuing statements", 0);
  const std::optional<Instant> complete = complete_by_input(book.database(), Feed::entries);
  const StatementRun& run = result.statements.emplace(run_statements(book, Period::day(day), {complete}));
  if (day + 1 == day.first_of_next_month())
    result.monthly_statements = run_statements(book, Period::holding(PeriodUnit::month, day), {complete});
  if (run.waiting > 0 && run.waiting_until > book.now()) {
    result.waiting_for.push_back(run.why_waiting());
  } else if (run.waiting > 0 &&
             topics_complete_through(book.database(), TopicFeed::transfers).value_or(run.waiting_until) >=
                 run.waiting_until) {
    result.waiting_for.push_back(fmt::format("the entries for {}; import them with --complete-through {}",
                                             counted(run.waiting, "account"), to_string(run.waiting_until)));
  }
  return result;
}

}  // namespace clearday
