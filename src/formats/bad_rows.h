// Gathers the rows that stop a file from being taken, so that one run shows what there is to fix.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace clearday {

/// Safe to share between threads. Which rows it shows does not depend on the order in which they come.
class BadRows {
 public:
  static constexpr std::size_t most_shown = 20;

  /// At most once for a row.
  void add(const std::string& file, std::uint32_t line, std::string problem);

  bool any() const { return count_ > 0; }

  /// Refuses with Code::bad_rows if there are any.
  void refuse_if_any() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::uint32_t>, std::string> first_;
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace clearday
