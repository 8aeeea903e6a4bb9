// One live window's results, by key.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "windows/aggregate.h"

namespace clearday {

/// A hash table that can be told which keys are coming, since with many keys the time goes on waiting for memory.
class KeyedResults {
 public:
  /// So aligned, it lies on three lines of the cache.
  struct alignas(32) Result {
    std::string key;
    /// How often it was emitted.
    std::uint32_t revision = 0;
    Aggregate aggregate;
  };

  /// Only the upper half of `hash` is used.
  Result& at(std::string_view key, std::uint64_t hash) {
    for (std::size_t place = first_place(hash);; place = next(place)) {
      if (places_[place].position == 0) return add(key, hash, place);
      Result& result = results_[places_[place].position - 1];
      if (places_[place].tag == tag_of(hash) && result.key == key) return result;
    }
  }

  void prefetch_place(std::uint64_t hash) const { __builtin_prefetch(&places_[first_place(hash)]); }
  void prefetch_result(std::uint64_t hash) const {
    std::size_t place = first_place(hash);
    while (places_[place].position != 0 && places_[place].tag != tag_of(hash)) place = next(place);
    if (places_[place].position == 0) return;
    const Result& result = results_[places_[place].position - 1];
    __builtin_prefetch(&result.key);
    __builtin_prefetch(&result.aggregate.sum);
    __builtin_prefetch(&result.aggregate.max.scale);
  }

  std::span<Result> all() { return results_; }
  std::span<const Result> all() const { return results_; }

 private:
  struct Place {
    std::uint32_t tag = 0;
    /// From 1, and 0 where it is free.
    std::uint32_t position = 0;
  };

  static std::uint32_t tag_of(std::uint64_t hash) { return static_cast<std::uint32_t>(hash >> 32); }
  std::size_t first_place(std::uint64_t hash) const { return (tag_of(hash) * places_.size()) >> 32; }
  std::size_t next(std::size_t place) const { return (place + 1) & (places_.size() - 1); }
  Result& add(std::string_view key, std::uint64_t hash, std::size_t place);

  std::vector<Place> places_ = std::vector<Place>(4);
  std::vector<Result> results_;
};

}  // namespace clearday
