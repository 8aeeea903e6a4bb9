#include "cli/commands.h"
#include "cli/output.h"
#include "close/schedule.h"
#include "core/machine.h"
#include "streams/kafka_worker.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Book book = given.open_book(Access::write);

  WorkerPlan plan{given.text("--name").value_or(process_name()), given.span("--lease", minute),
                  given.span("--poll", second), given.has("--until-idle")};
  bool any_failed = false;
  plan.report = [&](const Job& job) {
    any_failed = any_failed || job.state == JobState::queued || job.state == JobState::dead;
    const std::string_view state = job.state == JobState::queued ? "failed" : name_among(job.state, job_state_names);
    const std::string day = job.day ? to_string(*job.day) : "";
    print_result(
        given.json(),
        Object()
            .add("job", static_cast<std::uint64_t>(job.number))
            .add("kind", job.kind)
            .add("day", day)
            .add("state", state)
            .add("message", job.message),
        fmt::format("job {} ({}{}{}) {}: {}", job.number, job.kind, day.empty() ? "" : " ", day, state, job.message));
    flush_output();
  };
  plan.warn = print_note;
  if (const std::string path = given.or_environment("--kafka", "CLEARDAY_KAFKA"); !path.empty()) {
    run_kafka_worker(book, with_book_jobs(plan),
                     {{kafka::read_properties(path), print_note}, given.text("--kafka-prefix").value_or("clearday")});
  } else {
    run_worker(book, with_book_jobs(plan));
  }
  return status_for(any_failed);
}

}  // namespace

Command worker_command() {
  return {
      "worker", "Run the scheduler and the jobs that are due; start as many as you like", "--until-idle",
      Options{{"--until-idle", "", "Stop once no job is due", Option::Use::flag},
              {"--lease", "DURATION", "How long a job stays with this worker if it goes silent (default: 60s)"},
              {"--poll", "DURATION", "How often to look for work (default: 1s)"},
              {"--name", "TEXT", "Its name in each job's history (default: host and process)"},
              {"--kafka", "FILE",
               "Use Kafka, with librdkafka's settings from these lines of name=value (default: $CLEARDAY_KAFKA)"},
              {"--kafka-prefix", "TEXT", "Starts the names of the book's own topics and groups (default: clearday)"}} +
          book_options(),
      run};
}

}  // namespace clearday::cli
