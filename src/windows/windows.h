// Start here. Exact tumbling windows over a whole file: count, sum, min and max for each key.
#pragma once

#include <deque>

#include "core/progress.h"
#include "windows/tumbler.h"

namespace clearday {

/// They depend on the rows alone, and not on their order or the number of threads.
class WindowResults {
 public:
  /// Refuses a file with a bad row, and results that need more than `memory_bytes`.
  WindowResults(EventFile& file, unsigned threads, std::uint64_t memory_bytes);

  using Visitor = std::function<void(Interval window, std::string_view key, const Aggregate&)>;

  /// These two are in the order of start, key and end.
  void for_each(const Visitor& visit) const;
  void write(WindowFormat format, bool has_sums, const Sink& sink) const;

 private:
  /// A cell of one thread, by its start and the rank of its key.
  struct Entry {
    Instant start;
    std::uint32_t rank;
    std::uint32_t cell;

    bool operator<(const Entry& other) const { return start != other.start ? start < other.start : rank < other.rank; }
  };

  void read(EventFile& file, std::uint64_t memory_bytes);
  /// Gives each thread's keys their ranks among all.
  std::vector<std::vector<std::uint32_t>> rank_keys();
  void sort();
  template <class Visit>
  void for_each_in(std::size_t part, const Visit& visit) const;

  std::deque<Tumbler> tumblers_;
  std::vector<std::vector<Entry>> sorted_;
  /// By rank.
  std::vector<std::string_view> keys_;
  std::string key_text_;
  /// Where each part but the first starts. Threads write parts side by side.
  std::vector<Entry> part_starts_;
};

}  // namespace clearday
