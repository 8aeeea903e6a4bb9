#include "cli/commands.h"
#include "cli/output.h"
#include "jobs/queue.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const Job job = retry_job(book, given.number("job"));
  print_result(given.json(), Object().add("job", static_cast<std::uint64_t>(job.number)).add("state", "queued"),
               fmt::format("Job {} is queued again.", job.number));
  return Status::done;
}

}  // namespace

Command jobs_retry_command() {
  return {"jobs retry", "Have a job that is dead or held back run now", "12",
          Options{{"job", "NUMBER", "The job", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
