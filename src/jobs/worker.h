// A worker: it runs the scheduler and the jobs that are due. Any number may run on one book.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/machine.h"
#include "jobs/queue.h"

namespace clearday {

/// Does a job and says what it did. Running it twice must do no more than running it once.
/// Code::not_due and Code::missing_input make the job wait. Any other error is a failure.
using JobHandler = std::function<std::string(Book&, const Job&)>;

struct WorkerPlan {
  std::string name;
  /// How long a job stays with a worker that has gone silent.
  Duration lease = minute;
  Duration poll = second;
  /// Stop once no job is due.
  bool until_idle = false;
  /// See Claims.
  std::string only_kind;
  /// Waits for at most that long, and gives false if the worker is to stop. It is asked before each job.
  std::function<bool(Duration)> rest = [](Duration time) { return sleep_unless_stopped({}, time); };

  /// For a worker that has Kafka: the job that it was offered while it rested, if any.
  std::function<std::optional<std::int64_t>()> take_offer;

  /// Enqueues all that has come due.
  std::function<void(Book&)> schedule;
  std::map<std::string, JobHandler, std::less<>> handlers;

  /// Told of each job that has changed its state, and of each trouble that the worker outlives.
  std::function<void(const Job&)> report;
  std::function<void(std::string_view)> warn;
};

/// A connection that is ended if it stalls inside a transaction, so that a frozen worker cannot keep the book's lock.
Book worker_connection(const Book& book, Duration lease);

void run_worker(const Book& book, const WorkerPlan& plan);

/// Does one job in this process, as a worker would. A failure is recorded, and also thrown.
void run_job_here(Book& book, std::int64_t number, const JobHandler& handler);

}  // namespace clearday
