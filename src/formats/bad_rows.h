// Gathers the rows that stop a file from being taken, so that one run shows what there is to fix.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace clearday {

/// Safe to share between threads. Which rows it shows does not depend on the order in which they come.
class BadRows {
 public:
  static constexpr std::size_t most_shown = 20;

  using PassOn = std::function<void(std::uint32_t line, std::string_view problem)>;

  BadRows() = default;
  /// For a reader that goes on: each row is passed on, and none is kept.
  explicit BadRows(PassOn pass_on) : pass_on_(std::move(pass_on)) {}

  /// At most once for a row.
  void add(const std::string& file, std::uint32_t line, std::string problem);

  bool any() const { return count_ > 0; }

  /// For rows that another process has read.
  void pack(std::string& out) const;
  void add_packed(std::string_view& bytes);

  /// Refuses with Code::bad_rows if there are any.
  void refuse_if_any() const;

 private:
  PassOn pass_on_;
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::uint32_t>, std::string> first_;
  std::atomic<std::uint64_t> count_ = 0;
};

}  // namespace clearday
