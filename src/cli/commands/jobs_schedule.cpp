#include "cli/commands.h"
#include "cli/output.h"
#include "close/schedule.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  List list({{"kind"}, {"timezone"}, {"cutoff"}, {"day"}, {"ends"}, {"waiting_for"}}, List::style_for(given.json()));
  const Instant now = book.now();
  const Instant complete = input_complete_through(book.database(), Feed::entries, now);
  const Instant ready = Scheduler::statements_ready_through(book);
  const auto waiting_for = [&](const Scheduler::Next& next) {
    if (next.end > now) return "the end of the day";
    if (next.kind != "statements" || next.end <= ready) return "a worker";
    return next.end > complete ? "complete input" : "swap";
  };
  std::vector<Scheduler::Next> upcoming = Scheduler().upcoming(book);
  std::ranges::stable_sort(upcoming, {}, &Scheduler::Next::end);
  for (const Scheduler::Next& next : upcoming)
    list.add({next.kind, next.days.zone.name(), next.days.cutoff_text(), to_string(next.day), to_string(next.end),
              waiting_for(next)});
  list.finish();
  return Status::done;
}

}  // namespace

Command jobs_schedule_command() {
  return {"jobs schedule", "List what is next due for each zone and cut-off, and what it waits for", "--home book",
          book_options(), run};
}

}  // namespace clearday::cli
