#include "reconcile/budget.h"

#include <algorithm>
#include <bit>

#include "core/error.h"

namespace clearday {
namespace {

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = 1024 * kib;

constexpr std::uint64_t program_bytes = 16 * mib;
constexpr std::uint64_t least_working_bytes = 3 * mib;
constexpr std::uint64_t scanner_bytes = 1 * mib;
constexpr std::uint64_t least_worker_bytes = 8 * mib;

constexpr std::uint64_t text_bytes_per_partition = 1 * mib;
// With more, adding records misses the cache more than joining them gains.
constexpr int most_partition_bits = 10;
constexpr std::size_t smallest_chunk_bytes = 1 * kib;
constexpr std::size_t largest_chunk_bytes = 16 * kib;

}  // namespace

Budget Budget::within(std::uint64_t memory_bytes, unsigned threads, Path spill_folder) {
  if (memory_bytes < least_memory_bytes) {
    throw Error(Code::bad_usage, "--memory must be at least {}M", least_memory_bytes / mib);
  }
  const std::uint64_t shared =
      std::max(memory_bytes - (memory_bytes / 32), program_bytes + least_working_bytes) - program_bytes;
  const std::uint64_t workers = std::clamp<std::uint64_t>(shared / least_worker_bytes, 1, threads);
  const std::uint64_t sixteenth = ((shared / workers) - scanner_bytes) / 16;
  return {static_cast<unsigned>(workers), 11 * sixteenth, 2 * sixteenth, sixteenth, std::move(spill_folder)};
}

PartitionPlan plan_partitions(std::span<const std::uint64_t> leg_text_bytes, const Budget& budget) {
  // Every stream keeps a chunk open. Together those may take a quarter of the memory.
  const std::size_t open_bytes = budget.partition_bytes / 4;
  for (int most_bits = most_partition_bits;; --most_bits) {
    PartitionPlan plan;
    std::size_t streams = 0;
    for (const std::uint64_t bytes : leg_text_bytes) {
      const std::uint64_t target = std::min(text_bytes_per_partition, budget.join_bytes / 2);
      plan.bits.push_back(std::min(std::bit_width(bytes / target), most_bits));
      streams += std::size_t{2} << plan.bits.back();
    }
    plan.chunk_bytes = std::clamp(std::bit_floor(open_bytes / streams), smallest_chunk_bytes, largest_chunk_bytes);
    if (streams * plan.chunk_bytes <= open_bytes || most_bits == 0) return plan;
  }
}

}  // namespace clearday
