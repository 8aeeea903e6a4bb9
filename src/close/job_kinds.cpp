#include "close/close.h"
#include "close/schedule.h"
#include "core/machine.h"
#include "corrections/corrections.h"
#include "files/files.h"
#include "swap/runs.h"

namespace clearday {
namespace {

Date day_of(const Job& job) {
  if (!job.day) throw Error(Code::storage, "job {} has lost its day", job.number);
  return *job.day;
}

Instant end_of(const Job& job) {
  return parsed_or_refuse(parse_instant(job.detail), "the job's end", job.detail, Code::storage);
}

std::string issue_statements(Book& book, const Job& job) {
  const Date day = day_of(job);
  const Ending ending{std::max(end_of(job), Scheduler::statements_ready_through(book)), scheduling_start(book)};
  std::string message = run_statements(book, Period::day(day), ending).describe();
  if (day + 1 == day.first_of_next_month())
    message += " For the month: " + run_statements(book, Period::holding(PeriodUnit::month, day), ending).describe();
  return message;
}

std::string revise_statements(Book& book, const Job& /*job*/) {
  return fmt::format("Revised {}.", counted(run_statements(book, std::nullopt).revised_in_other_periods, "statement"));
}

std::string charge_swap(Book& book, const Job& job) {
  const Date night = day_of(job);
  if (std::ranges::any_of(open_jobs(book.database(), "swap"), [&](const Job& other) { return day_of(other) < night; }))
    throw Error(Code::not_due, "nights are charged in order, and an earlier one is not done");
  if (!current_settlement(book.database(), night))
    refuse_unless_positions_complete(book.database(), night,
                                     input_complete_through(book.database(), Feed::positions, book.now()));
  const auto share = [&](Change& change, std::int64_t run, std::size_t shards) {
    for (std::size_t shard = 0; shard < shards; ++shard)
      enqueue(change, {{}, "swap_shard", night, fmt::format("{} {}", run, shard)});
  };
  return run_swap(book, night, share).describe();
}

std::string price_swap_shard(Book& book, const Job& job) {
  std::size_t space = 0;
  const std::int64_t run = std::stoll(job.detail, &space);
  price_shard(book, run, std::stoul(job.detail.substr(space)));
  return "Done, here or by its run.";
}

std::string verify_and_propose(Book& book, const Job& /*job*/) {
  const Verification result = verify(book);
  record_verification(book, result);
  if (result.findings.count == 0) return "The book is sound. Chain head: " + result.chain_head;
  const std::vector<std::string> ids = propose_fixes(book, result);
  return fmt::format("{}; {} proposed.{}", counted(result.findings.count, "finding"), counted(ids.size(), "correction"),
                     result.findings.describe());
}

/// A finding is a failure, so that it shows among the dead jobs until someone has seen to it.
std::string check_rollups(Book& book, const Job& /*job*/) {
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  Findings findings;
  for (AccountSet& part : Replay::parts(book.database(), accounts))
    Replay(book.database(), accounts, std::move(part), findings).verify_derived();
  if (findings.count > 0)
    throw Error(Code::storage, "{}; see clearday verify{}", counted(findings.count, "finding"), findings.describe());
  return "The roll-ups equal the entries.";
}

std::string reconcile_files(Book& book, const Job& /*job*/) {
  Progress progress;
  return reconcile_book(book, Scope::what_changed, usual_budget(book), progress).describe();
}

std::string take_files(Book& book, const Job& job) {
  Progress progress;
  std::map<std::string_view, std::uint64_t> counts;
  for (const InboxResult& result : take_inbox(book, job.detail, usable_cores(), progress)) ++counts[result.outcome];
  return fmt::format("Files: {} added, {} unchanged, {} rejected.", counts["added"], counts["unchanged"],
                     counts["rejected"]);
}

}  // namespace

WorkerPlan with_book_jobs(WorkerPlan plan) {
  plan.schedule = [scheduler = Scheduler()](Book& book) mutable {
    scheduler.enqueue_due(book);
    enqueue_file_jobs(book);
  };
  plan.handlers = {{"statements", issue_statements},
                   {"revisions", revise_statements},
                   {"swap", charge_swap},
                   {"swap_shard", price_swap_shard},
                   {"verify", verify_and_propose},
                   {"rollups", check_rollups},
                   {std::string(correction_job_kind), execute_correction},
                   {"inbox", take_files},
                   {"reconcile", reconcile_files}};
  return plan;
}

}  // namespace clearday
