// What this process may use of the machine, and running work on its cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>

namespace clearday {

/// Both honour the limits of a container.
unsigned usable_cores();
std::uint64_t usable_memory_bytes();

/// Calls `work` with 0 to `workers` - 1, each on a thread. The first exception asks the others to stop and is rethrown.
void run_workers(unsigned workers, const std::function<void(unsigned worker, std::stop_token stop)>& work);

/// Zeroed address space in huge pages, which takes memory only as it is touched.
class Region {
 public:
  explicit Region(std::size_t size);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  std::span<char> bytes() const { return bytes_; }

 private:
  std::span<char> bytes_;
};

}  // namespace clearday
