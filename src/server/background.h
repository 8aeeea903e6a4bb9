// The threads that work with no request: the scheduler and its worker, the workers for long requests, and webhooks.
#pragma once

#include <thread>

#include "server/request_jobs.h"

namespace clearday::server {

class Background {
 public:
  Background(Service& service, RequestJobs& requests) : service_(service), requests_(requests) {}
  ~Background() { stop(); }

  void start(bool runs_book_jobs);
  /// Each finishes the job that it has.
  void stop();
  /// Whether none has had to start again in the last minute.
  bool is_healthy() const;

 private:
  WorkerPlan plan_for(std::string_view lane, const std::stop_token& stop);
  void keep_running(std::function<void(const std::stop_token&)> work);
  void note_trouble(std::string_view message);
  Book open_book() const { return {service_.settings.address, Access::write, service_.settings.clock}; }

  Service& service_;
  RequestJobs& requests_;
  std::atomic<Instant> last_trouble_;
  std::vector<std::jthread> threads_;
};

}  // namespace clearday::server
