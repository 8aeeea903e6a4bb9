#include "reconcile/key_table.h"

#include <bit>

namespace clearday {

void KeyTable::reset(std::size_t records) {
  slots_.assign(std::bit_ceil((2 * records) + 2), 0);
  mask_ = static_cast<std::uint32_t>(slots_.size() - 1);
  if (keys_.size() <= records) keys_.resize(records + 1);
  key_count_ = 1;
  repeated_keys_.clear();
  repeats_.clear();
}

[[gnu::flatten]] void KeyTable::flush(std::size_t side) {
  const std::size_t count = std::exchange(batched_, 0);
  std::array<std::uint32_t, batch_size> hashes;
  for (std::size_t i = 0; i < count; ++i) {
    hashes[i] = static_cast<std::uint32_t>(hash_key(batch_[i].key()) >> 32);
    __builtin_prefetch(&slots_[hashes[i] & mask_]);
  }
  if (side == counterparty) {
    // The first slot nearly always leads to the partner.
    for (std::size_t i = 0; i < count; ++i) keys_[slots_[hashes[i] & mask_] & mask_][platform].prefetch();
  }
  for (std::size_t i = 0; i < count; ++i) insert(side, batch_[i], hashes[i]);
}

void KeyTable::insert(std::size_t side, PackedRecord record, std::uint32_t hash) {
  const std::uint32_t mask = mask_;
  std::uint32_t at = hash & mask;
  for (; slots_[at] != 0; at = (at + 1) & mask) {
    if (((slots_[at] ^ hash) & ~mask) != 0) continue;
    Sides<PackedRecord>& known = keys_[slots_[at] & mask];
    if (!record.has_key_of(known[platform] ? known[platform] : known[counterparty])) continue;
    if (known[side] || record.key().empty()) [[unlikely]] {
      repeats_.emplace_back(side, record);
      repeated_keys_.push_back(slots_[at] & mask);
    } else {
      known[side] = record;
    }
    return;
  }
  slots_[at] = (hash & ~mask) | key_count_;
  keys_[key_count_] = {};
  keys_[key_count_++][side] = record;
}

std::span<const std::pair<std::size_t, PackedRecord>> KeyTable::take_repeated() {
  for (const std::uint32_t key : repeated_keys_) {
    for (const std::size_t side : {platform, counterparty}) {
      if (const PackedRecord record = std::exchange(keys_[key][side], {})) repeats_.emplace_back(side, record);
    }
  }
  return repeats_;
}

}  // namespace clearday
