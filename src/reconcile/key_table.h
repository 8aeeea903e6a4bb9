// Groups one partition's records by key.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "reconcile/packed_record.h"
#include "reconcile/spec.h"

namespace clearday {

/// An open-addressing hash table. It takes records in batches, so that their cache misses overlap.
class KeyTable {
 public:
  /// What it needs for each record, at most.
  static constexpr std::size_t bytes_per_record = 64;
  static constexpr std::size_t most_records = std::size_t{1} << 30;

  void reset(std::size_t records);

  /// All of the platform's records come first, and `flush` follows each side.
  void add(std::size_t side, PackedRecord record) {
    batch_[batched_++] = record;
    if (batched_ == batch_.size()) flush(side);
  }
  void flush(std::size_t side);

  /// Removes every record whose key is repeated on either side, or is one of several empty keys, and gives each with
  /// its side.
  std::span<const std::pair<std::size_t, PackedRecord>> take_repeated();

  /// Each key's records. Either or both may be missing.
  std::span<const Sides<PackedRecord>> keys() const { return std::span(keys_).first(key_count_); }

 private:
  static constexpr std::size_t batch_size = 64;

  void insert(std::size_t side, PackedRecord record, std::uint32_t hash);

  /// A slot holds a position in keys_, and above that the bits of the hash that did not choose the slot. Zero is free.
  std::vector<std::uint32_t> slots_;
  std::uint32_t mask_ = 0;
  std::vector<Sides<PackedRecord>> keys_;
  std::uint32_t key_count_ = 0;
  std::vector<std::uint32_t> repeated_keys_;
  std::vector<std::pair<std::size_t, PackedRecord>> repeats_;
  std::array<PackedRecord, batch_size> batch_;
  std::size_t batched_ = 0;
};

}  // namespace clearday
