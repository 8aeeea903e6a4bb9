// Start here. The queue of jobs. A job's row is the truth; workers claim it under a lease with a fencing number.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/book.h"
#include "store/settings.h"

namespace clearday {

inline constexpr Setting job_attempts_setting{"job_attempts", "8", "How often a job may fail before it is dead",
                                              parse_count_setting<1, 1000>};
inline constexpr Setting job_backoff_setting{
    "job_backoff", "10s", "The wait after a job's first failure. It doubles with each, up to an hour",
    parse_duration_setting};

enum class JobState : std::uint8_t {
  queued,
  running,
  /// For input that has not come. That is no failure.
  waiting,
  done,
  /// It has failed too often, and runs again only when someone retries it.
  dead,
};
inline constexpr std::array<std::string_view, 5> job_state_names = {"queued", "running", "waiting", "done", "dead"};

/// Only a server runs these two kinds, each with workers of its own.
inline constexpr std::string_view request_job_kind = "request";
inline constexpr std::string_view webhook_job_kind = "webhook";

/// As SQL. Workers that have Kafka get these kinds from it.
inline constexpr std::string_view offered_job_kinds = "('statements', 'swap_shard', 'correction')";

struct JobRequest {
  /// A second request with this id changes nothing. Empty where the caller's own transaction sees to that.
  std::string id;
  std::string kind;
  std::optional<Date> day;
  /// Whatever else its kind needs.
  std::string detail;
};

struct Job : JobRequest {
  std::int64_t number = 0;
  JobState state = JobState::queued;
  /// When it may next be claimed.
  std::optional<Instant> due;
  std::int64_t failures = 0;
  /// Counts its claims. Only the holder of the latest may commit anything for it.
  std::int64_t fence = 0;
  std::string message;
};

struct JobEvent {
  Instant time;
  std::string state;
  std::string worker;
  std::string message;
};

struct Enqueued {
  std::int64_t number = 0;
  bool is_new = false;
};

Enqueued enqueue(Change& change, const JobRequest& request);

/// Makes a job that is dead or held back due now, with its failures forgotten. Refuses one that is running or done.
Job retry_job(Book& book, std::int64_t number);

void make_due(Change& change, Job job, std::string why);

/// Refuses with Code::not_found.
Job job_numbered(Database& database, std::int64_t number);
std::vector<JobEvent> job_history(Database& database, std::int64_t number);
/// Inside a transaction.
void for_each_job(Database& database, std::optional<JobState> state, const Page& page,
                  const std::function<void(const Job&)>& visit);
/// Those that are not done.
std::vector<Job> open_jobs(Database& database, std::string_view kind);

/// Those of `offered_job_kinds` that are due, and that Kafka has not been told of since they last changed.
std::vector<Job> jobs_to_offer(Database& database, Instant now);
/// Inside a write transaction. It does nothing if the job has been claimed since.
void mark_offered(Database& database, const Job& job);

/// One worker's dealings with the queue.
class Claims {
 public:
  /// With no `only_kind`, it takes all kinds but the server's.
  Claims(std::string worker, Duration lease, std::string only_kind = {})
      : worker_(std::move(worker)), lease_(lease), only_kind_(std::move(only_kind)) {}

  /// The job that has been due longest. A lease that has run out counts as a failure.
  /// A job of `offered_job_kinds` is left for `head_start` to the worker that it is offered to.
  std::optional<Job> claim(Book& book, Duration head_start = {}) const;
  /// That job, if it is due.
  std::optional<Job> claim_offered(Book& book, std::int64_t number) const;
  /// Takes a job that is not done, from any worker that has it.
  std::optional<Job> seize(Book& book, std::int64_t number) const;

  /// Inside a write transaction. Fails with Code::lease_lost if someone has claimed the job since.
  void renew(Book& book, const Job& job) const;

  enum class Outcome : std::uint8_t { done, waiting, failed };
  /// Gives the job as it then is. Fails as `renew` does.
  Job finish(Book& book, Job job, Outcome outcome, std::string_view message) const;

 private:
  std::optional<Job> claim_first(Book& book, const std::function<std::vector<Job>(Instant)>& next) const;

  std::string worker_;
  Duration lease_;
  std::string only_kind_;
};

}  // namespace clearday
