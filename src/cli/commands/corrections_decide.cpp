#include "cli/commands.h"
#include "cli/correction_report.h"
#include "cli/progress_line.h"
#include "corrections/corrections.h"

namespace clearday::cli {
namespace {

template <auto Step>
Status carry_out(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const Execution execution = given.has("--queue") ? Execution::by_a_worker : Execution::here;
  Correction correction =
      with_progress([&](Progress& progress) { return Step(book, given.value("id"), execution, progress); });
  print_correction(given, correction, Shown::outcome, review(book, correction));
  return status_after_execution(correction, given.has("--queue"));
}

template <auto Step>
Status stop(const Invocation& given) {
  Book book = given.open_book(Access::write);
  print_correction(given, Step(book, given.value("id"), given.text("--reason").value_or("")), Shown::outcome);
  return Status::done;
}

Status hold(const Invocation& given) {
  Book book = given.open_book(Access::write);
  print_correction(given, pause(book, given.value("id")), Shown::outcome);
  return Status::done;
}

}  // namespace

std::vector<Command> corrections_decide_commands() {
  const Options id = Options{{"id", "ID", "The correction", Option::Use::required}} + book_options();
  const Options queue = {{"--queue", "", "Leave the posting to a worker", Option::Use::flag}};
  const Options reason = {{"--reason", "TEXT", "Why"}};
  return {{"corrections approve", "Approve someone else's proposal, and carry it out", "fix-1", id + queue,
           carry_out<approve>},
          {"corrections reject", "Turn a correction down, or stop it for good", "fix-1", id + reason, stop<reject>},
          {"corrections withdraw", "Take your own proposal back", "fix-1", id + reason, stop<withdraw>},
          {"corrections pause", "Stop a bulk after the batch that it is posting", "fix-1", id, hold},
          {"corrections resume", "Go on with a bulk that was paused, killed or refused a batch", "fix-1", id + queue,
           carry_out<resume>}};
}

}  // namespace clearday::cli
