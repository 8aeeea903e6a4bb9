// What this process may use of the machine, and running work on its cores.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/time.h"

namespace clearday {

/// Both honour the limits of a container.
unsigned usable_cores();
std::uint64_t usable_memory_bytes();

/// The host's name and the process's number.
std::string process_name();

/// Only the fronts read it. All below them are given a clock.
Instant system_time();

/// False if it was asked to stop before the time was up.
bool sleep_unless_stopped(const std::stop_token& stop, Duration time);

/// Calls `work` with 0 to `workers` - 1, each on a thread. The first exception asks the others to stop and is rethrown.
void run_workers(unsigned workers, const std::function<void(unsigned worker, std::stop_token stop)>& work);

/// Threads make the texts of parts 0 to `parts` - 1 side by side, and `write` gets them in order.
void write_in_order(unsigned workers, std::size_t parts,
                    const std::function<void(std::size_t part, std::string& text)>& make,
                    const std::function<void(std::string_view)>& write);

/// For memory that is reached at random, where finding a small page costs more than reading from it.
void prefer_huge_pages(void* start, std::size_t size);

template <class T>
void reserve_in_huge_pages(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  prefer_huge_pages(values.data(), count * sizeof(T));
}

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
