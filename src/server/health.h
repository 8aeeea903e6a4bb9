// The server's own state: whether it is ready, and its metrics beside the book's.
#pragma once

#include "monitor/metrics.h"
#include "server/background.h"
#include "server/committer.h"

namespace clearday::server {

class RequestCounts {
 public:
  /// `route` lasts as long as the program.
  void count(std::string_view route, int status, Duration time);
  void add_to(Metrics& metrics) const;

 private:
  static constexpr std::array bounds = {millisecond,       5 * millisecond, 25 * millisecond, 100 * millisecond,
                                        500 * millisecond, 2 * second,      10 * second};
  struct OfRoute {
    std::map<int, std::uint64_t> by_status;
    std::array<std::uint64_t, bounds.size() + 1> by_time{};
    Duration total;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, OfRoute> routes_;
};

Answer readiness(Service& service);

/// What needs the database is left out while that is down.
Answer metrics_of(Service& service, const RequestCounts& requests, const Committer& committer,
                  const Background& background);

}  // namespace clearday::server
