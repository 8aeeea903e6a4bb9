#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "core/time.h"

namespace clearday::server {

/// Lets only so many do a thing at once.
class Slots {
 public:
  explicit Slots(std::size_t count) : count_(count) {}

  /// Gives its slot back when it is destroyed.
  using Held = std::unique_ptr<Slots, std::function<void(Slots*)>>;

  /// Fails with Code::busy after `patience`. After `lease` the slot is free again, whatever its holder does.
  Held take(Duration patience, Duration lease = 365 * twenty_four_hours);

 private:
  std::size_t count_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::uint64_t last_number_ = 0;
  std::map<std::uint64_t, std::chrono::steady_clock::time_point> lease_ends_;
};

}  // namespace clearday::server
