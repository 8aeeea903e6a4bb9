#include "jobs/worker.h"

#include <chrono>
#include <thread>

#include "core/machine.h"

namespace clearday {
namespace {

/// Keeps a job's lease alive through work that commits nothing for long.
std::jthread start_heartbeat(const Book& book, const Claims& claims, const Job& job, Duration lease) {
  return std::jthread([&book, &claims, &job, lease](const std::stop_token& stop) {
    while (sleep_unless_stopped(stop, {lease.ns / 3})) {
      try {
        Book own = worker_connection(book, lease);
        Transaction transaction(own.database(), Transaction::Mode::write);
        claims.renew(own, job);
        transaction.commit();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the job's next commit meets the same trouble.
      }
    }
  });
}

class Worker {
 public:
  Worker(const Book& book, const WorkerPlan& plan)
      : book_(worker_connection(book, plan.lease)), plan_(plan), claims_(plan.name, plan.lease, plan.only_kind) {}

  void run() {
    for (Duration idle; plan_.rest(std::exchange(idle, {}));) {
      // Claims are not in the chain, so nothing else would notice a revoked token.
      book_.user(Role::operator_role);
      if (plan_.schedule) plan_.schedule(book_);
      if (const std::optional<Job> job = next_job()) {
        work_on(*job);
      } else if (plan_.until_idle) {
        return;
      } else {
        idle = plan_.poll;
      }
    }
  }

  void run_one(std::int64_t number) {
    if (const std::optional<Job> job = claims_.seize(book_, number)) work_on(*job);
  }

 private:
  /// An offer may be lost, or wait behind a long job, so after a lease's time any worker takes its job.
  std::optional<Job> next_job() {
    if (!plan_.take_offer) return claims_.claim(book_);
    while (const std::optional<std::int64_t> number = plan_.take_offer()) {
      if (std::optional<Job> job = claims_.claim_offered(book_, *number)) return job;
    }
    return claims_.claim(book_, plan_.lease);
  }

  std::pair<Claims::Outcome, std::string> attempt(const Job& job) {
    using enum Claims::Outcome;
    const auto handler = plan_.handlers.find(job.kind);
    if (handler == plan_.handlers.end()) return {failed, "this worker does not know that kind of job; upgrade it"};
    const std::jthread heartbeat = start_heartbeat(book_, claims_, job, plan_.lease);
    try {
      return {done, handler->second(book_, job)};
    } catch (const Error& error) {
      return {error.code() == Code::not_due || error.code() == Code::missing_input ? waiting : failed, error.what()};
    } catch (const std::exception& error) {
      return {failed, error.what()};
    }
  }

  void work_on(const Job& job) {
    book_.guard_commits([&](Book& book) { claims_.renew(book, job); });
    const auto [outcome, message] = attempt(job);
    book_.guard_commits({});
    try {
      const Job after = claims_.finish(book_, job, outcome, message);
      if (after.state != JobState::waiting || after.message != job.message) plan_.report(after);
    } catch (const Error& error) {
      if (error.code() != Code::lease_lost) throw;
      plan_.warn(error.what());
    }
  }

  Book book_;
  const WorkerPlan& plan_;
  Claims claims_;
};

}  // namespace

Book worker_connection(const Book& book, Duration lease) {
  Book own = book.reopened(Access::write);
  own.database().limit_idle_transactions(std::max(lease, second));
  return own;
}

void run_job_here(Book& book, std::int64_t number, const JobHandler& handler) {
  WorkerPlan plan{.name = process_name(), .warn = [](std::string_view) {}};
  plan.report = [](const Job& job) {
    if (job.state == JobState::queued || job.state == JobState::dead) throw Error(Code::storage, "{}", job.message);
  };

  plan.handlers.emplace(job_numbered(book.database(), number).kind, handler);
  Worker(book, plan).run_one(number);
}

void run_worker(const Book& book, const WorkerPlan& plan) {
  for (;;) {
    try {
      Worker(book, plan).run();
      return;
    } catch (const Error& error) {
      if (error.code() != Code::storage || plan.until_idle) throw;
      plan.warn(fmt::format("{}; connecting again", error.what()));
      if (!plan.rest(std::max(plan.poll, second))) return;
    }
  }
}

}  // namespace clearday
