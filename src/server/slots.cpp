#include "server/slots.h"

#include "core/error.h"

namespace clearday::server {

Slots::Held Slots::take(Duration patience, Duration lease) {
  using std::chrono::steady_clock;
  std::unique_lock lock(mutex_);
  const bool is_free = freed_.wait_for(lock, std::chrono::nanoseconds(patience.ns), [&] {
    std::erase_if(lease_ends_, [now = steady_clock::now()](const auto& one) { return one.second <= now; });
    return lease_ends_.size() < count_;
  });
  if (!is_free) throw Error(Code::busy, "the server is busy with {} requests of this kind; try again", count_);
  lease_ends_[++last_number_] = steady_clock::now() + std::chrono::nanoseconds(lease.ns);
  return {this, [number = last_number_](Slots* slots) {
            const std::scoped_lock giving(slots->mutex_);
            slots->lease_ends_.erase(number);
            slots->freed_.notify_one();
          }};
}

}  // namespace clearday::server
