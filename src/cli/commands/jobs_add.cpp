#include "cli/commands.h"
#include "cli/output.h"
#include "close/schedule.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  if (given.value("kind") != "reconcile")
    throw Error(Code::bad_usage, "only a reconcile job can be added; the others are scheduled");
  const JobRequest request = reconciliation_job(given.date("--day"), given.value("--spec"), given.text("--id"));
  Book book = given.open_book(Access::write);
  book.refuse_before_start(given.date("--day"));
  Change change = book.change("jobs add");
  const Enqueued job = enqueue(change, request);
  change.commit();
  print_result(given.json(), Object().add("job", static_cast<std::uint64_t>(job.number)).add_flag("added", job.is_new),
               fmt::format("Job {} {}.", job.number, job.is_new ? "is queued" : "was added before"));
  return Status::done;
}

}  // namespace

Command jobs_add_command() {
  return {"jobs add", "Have a worker reconcile a spec's files for a day", "reconcile --day 2026-03-08 --spec spec.toml",
          Options{{"kind", "KIND", "reconcile", Option::Use::required},
                  {"--spec", "FILE", "A spec that every worker can read", Option::Use::required},
                  {"--id", "ID", "A new id runs the same day and spec again"}} +
              day_options(),
          run};
}

}  // namespace clearday::cli
