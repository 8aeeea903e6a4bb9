// Long requests. Each becomes a job, so that it outlives its connection and its server.
#pragma once

#include <atomic>

#include "jobs/worker.h"
#include "server/request_log.h"
#include "server/upload.h"

namespace clearday::server {

/// Wakes those who wait for news.
class Bell {
 public:
  std::uint64_t rings() const { return rings_; }
  void ring();
  /// Until it has rung more often than that.
  void wait(std::uint64_t rings_heard, Duration longest, const std::stop_token& stop = {});

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  std::atomic<std::uint64_t> rings_ = 0;
};

class RequestJobs {
 public:
  explicit RequestJobs(Service& service) : service_(service) {}

  /// The command's answer if it comes soon, and otherwise 202.
  Answer submit(const Route& route, const cli::Arguments& arguments, const User& user,
                const std::optional<RequestKey>& key, Upload* upload);
  Answer result(std::int64_t job, const User& user);

  /// Makes it the plan of a worker for these jobs.
  WorkerPlan added_to(WorkerPlan plan, std::stop_token stop);

  /// Those that a killed server left, with no job.
  static void remove_lost_uploads(Book& book);

 private:
  std::string work_on(Book& book, const Job& job, const Claims& claims) const;

  Service& service_;
  Bell queued_;
  Bell ended_;
};

}  // namespace clearday::server
