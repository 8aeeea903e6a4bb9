#include "cli/commands.h"
#include "cli/output.h"
#include "jobs/queue.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Job job = job_numbered(book.database(), given.number("job"));
  Record record(given.json());
  record.add("job", static_cast<std::uint64_t>(job.number))
      .add("kind", job.kind)
      .add("day", job.day ? to_string(*job.day) : "")
      .add("detail", job.detail)
      .add("state", name_among(job.state, job_state_names))
      .add("failures", static_cast<std::uint64_t>(job.failures))
      .add("due", job.due ? to_string(*job.due) : "")
      .add("message", job.message);
  List& history = record.list("history", {{"time"}, {"state"}, {"worker"}, {"message"}});
  for (const JobEvent& event : job_history(book.database(), job.number))
    history.add({to_string(event.time), event.state, event.worker, event.message});
  record.finish();
  return Status::done;
}

}  // namespace

Command jobs_show_command() {
  return {"jobs show", "Show a job and its history", "12",
          Options{{"job", "NUMBER", "The job", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
