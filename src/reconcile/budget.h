// Shares a run's memory limit among its threads and their buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/file.h"

namespace clearday {

class Cluster;

/// Sizes are for one worker.
struct Budget {
  static constexpr std::uint64_t least_memory_bytes = std::uint64_t{16} << 20;

  unsigned workers = 1;
  std::size_t partition_bytes = 0;
  /// One partition's hash table, and its records if they were spilled.
  std::size_t join_bytes = 0;
  /// Each of three sorters: the breaks, and the rows of repeated keys on either side.
  std::size_t sorter_bytes = 0;
  Path spill_folder;
  /// Where there is one, it reads and matches in the place of the workers.
  Cluster* cluster = nullptr;

  /// Refuses a limit under `least_memory_bytes`. Uses fewer threads than asked if each would have too little.
  static Budget within(std::uint64_t memory_bytes, unsigned threads, Path spill_folder);
};

struct PartitionPlan {
  /// Each leg has two to the power of this many partitions.
  std::vector<int> bits;
  std::size_t chunk_bytes = 0;
};

/// About what that many rows take as text, which is how partitions are planned.
constexpr std::uint64_t text_bytes_of(std::uint64_t rows) { return 72 * rows; }

/// Makes partitions that fit a core's cache, as far as the budget allows.
PartitionPlan plan_partitions(std::span<const std::uint64_t> leg_text_bytes, const Budget& budget);

}  // namespace clearday
