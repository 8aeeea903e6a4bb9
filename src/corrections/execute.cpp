#include "corrections/execute.h"

#include <chrono>
#include <thread>

#include "corrections/effect.h"
#include "jobs/worker.h"

namespace clearday {
namespace {

using enum CorrectionState;

std::optional<std::int64_t> prepare(Book& book, const Correction& correction) {
  const auto work = correction_type(correction.type).prepare;
  return work != nullptr ? std::optional(work(book, correction)) : std::nullopt;
}

std::optional<Job> job_of(Database& database, const Correction& correction) {
  for (Job& job : open_jobs(database, correction_job_kind)) {
    if (job.detail == std::to_string(correction.number)) return std::move(job);
  }
  return std::nullopt;
}

/// Each batch finds its place under the lock, so any process can take over from any other.
void post_batches(Book& book, Correction& correction, Progress& progress) {
  const std::optional<std::int64_t> prepared = prepare(book, correction);
  const std::optional<std::string> rate = correction.parameter("rate");
  progress.begin("Posting", correction.digests.size());
  std::optional<Accounts> accounts;
  for (;;) {
    const auto started = std::chrono::steady_clock::now();
    Change change = book.change("corrections execute " + excerpt(correction.id, 200));
    refresh_events(change.database(), correction);
    if (correction.state() != approved && correction.state() != running) return;
    Accounts& current = accounts && accounts->is_current() ? *accounts : accounts.emplace(book);
    const std::int64_t posted = post_next_batch(book, change, current, correction, prepared);
    change.commit();
    if (correction.state() == done) return;
    progress.done = correction.posted_batches().size();
    // Writers that are waiting get the lock before this one asks again.
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (rate)
      std::this_thread::sleep_until(started + std::chrono::microseconds(posted * 1'000'000 / std::stoll(*rate)));
  }
}

std::string execute(Book& book, const Job& job, Progress& progress) {
  Correction correction = correction_numbered(book.database(), std::stoll(job.detail));
  if (correction.is_under_way() && correction.state() != paused) {
    if (const std::optional<std::string> earlier = earlier_on_its_accounts(book.database(), correction))
      throw Error(Code::not_due, "it waits for {}, which was approved earlier and shares an account",
                  excerpt(*earlier));
    try {
      post_batches(book, correction, progress);
    } catch (const Error& error) {
      if (!is_refusal(error.code())) throw;
      Change change = book.change("corrections execute " + excerpt(correction.id, 200));
      correction = correction_numbered(change.database(), correction.number);
      if (correction.is_under_way()) add_event(change, correction, {.state = failed, .note = error.what()});
      change.commit();
    }
  }
  if (correction.state() == paused) throw Error(Code::not_due, "{} is paused", excerpt(correction.id));
  return fmt::format("{} is {}.", excerpt(correction.id), correction.state_name());
}

}  // namespace

std::string execute_correction(Book& book, const Job& job) {
  Progress progress;
  return execute(book, job, progress);
}

std::optional<std::string> earlier_on_its_accounts(Database& database, const Correction& correction) {
  // The undo of a bulk that is not finished takes its place in the order, or it would wait for those that wait for
  // that.
  const std::optional<std::string> original = correction.parameter("correction");
  std::optional<Job> own;
  if (const Correction stopped = original ? correction_named(database, *original) : correction; stopped.is_under_way())
    own = job_of(database, stopped);
  if (!own) own = job_of(database, correction);
  for (const Job& job : open_jobs(database, correction_job_kind)) {
    if (own && job.number >= own->number) continue;
    const Correction other = correction_numbered(database, std::stoll(job.detail));
    if (!other.is_under_way()) continue;
    const auto is_shared = [&](std::int64_t account) { return std::ranges::binary_search(other.accounts, account); };
    if (std::ranges::any_of(correction.accounts, is_shared)) return other.id;
  }
  return std::nullopt;
}

void queue_execution(Change& change, const Correction& correction) {
  // A job that is running may be about to stop, having seen an earlier state; it then looks again by itself.
  if (const std::optional<Job> job = job_of(change.database(), correction)) {
    if (job->state != JobState::running) make_due(change, *job, "resumed");
    return;
  }
  enqueue(change, {.kind = std::string(correction_job_kind), .detail = std::to_string(correction.number)});
}

void execute_here(Book& book, Correction& correction, Progress& progress) {
  if (const std::optional<Job> job = job_of(book.database(), correction))
    run_job_here(book, job->number, [&](Book& own, const Job& claimed) { return execute(own, claimed, progress); });
  refresh_events(book.database(), correction);
}

void approve_and_execute(Book& book, Correction& correction, Role needed, Execution execution, Progress& progress,
                         const std::function<std::optional<std::string>(Change&)>& may_approve) {
  Database& database = book.database();
  const bool is_at_once =
      execution == Execution::here && correction.digests.size() == 1 && !earlier_on_its_accounts(database, correction);
  std::optional<std::int64_t> prepared;
  std::exception_ptr refusal;
  try {
    // One that is posted in the approval's own transaction is checked there.
    if (is_at_once) prepared = prepare(book, correction);
    if (!is_at_once && forecast(book, correction).digests != correction.digests) refuse_as_stale(correction);
  } catch (const Error&) {
    refusal = std::current_exception();
  }
  {
    Change change = book.change("corrections approve " + excerpt(correction.id, 200), needed);
    refresh_events(database, correction);
    // What looked stale may be another approver's work.
    if (correction.state() != proposed) return;
    if (refusal) std::rethrow_exception(refusal);
    const std::optional<std::string> approver = may_approve(change);
    if (!approver) return;
    add_event(change, correction, {.state = approved, .actor = *approver});
    if (is_at_once && !earlier_on_its_accounts(database, correction)) {
      Accounts accounts(book);
      post_next_batch(book, change, accounts, correction, prepared);
    } else {
      queue_execution(change, correction);
    }
    change.commit();
  }
  if (execution == Execution::here) execute_here(book, correction, progress);
}

}  // namespace clearday
