#include "cli/commands.h"
#include "cli/output.h"
#include "jobs/queue.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const auto state =
      given.parsed("--state", [](std::string_view text) { return parse_enum<JobState>(text, job_state_names); });
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  using enum ListColumn::Type;
  List list({{"job", count}, {"kind"}, {"day"}, {"state"}, {"failures", count}, {"due"}, {"message"}},
            List::style_for(given.json()));
  const Page page{given.optional_number("--after"), given.optional_number("--limit"), given.has("--newest-first")};
  for_each_job(book.database(), state, page, [&](const Job& job) {
    list.add({std::to_string(job.number), job.kind, job.day ? to_string(*job.day) : "",
              name_among(job.state, job_state_names), std::to_string(job.failures), job.due ? to_string(*job.due) : "",
              job.message});
  });
  list.finish();
  return Status::done;
}

}  // namespace

Command jobs_list_command() {
  return {"jobs list", "List the jobs", "--state dead",
          Options{{"--state", "STATE", "Only those that are queued, running, waiting, done or dead"}} +
              newest_first_option() + page_options("NUMBER") + book_options(),
          run};
}

}  // namespace clearday::cli
