// Matches again every key that has gained or lost a row, and no other.
#pragma once

#include <deque>
#include <set>

#include "core/progress.h"
#include "core/sorter.h"
#include "daily/basis.h"
#include "files/key_index.h"
#include "reconcile/budget.h"

namespace clearday {

/// What differs between a run's basis and that of the run before.
struct Changes {
  /// Positions in Basis::live.
  std::vector<std::size_t> added;
  StoredFiles removed;
  /// Those that people's decisions bear on.
  std::vector<Fingerprint> keys;
};

/// Packed items are sorted by identity, then by age, and then by their bytes.
enum class ItemAge : std::uint8_t { old, fresh };
inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline SortRank item_rank(std::int64_t identity, ItemAge age) {
  return {static_cast<std::uint64_t>(identity) ^ sign_bit, std::to_underlying(age)};
}
inline std::int64_t identity_of_rank(std::uint64_t high) { return static_cast<std::int64_t>(high ^ sign_bit); }
inline bool by_bytes(const SortItem& a, const SortItem& b) { return a.bytes < b.bytes; }

struct Rematch {
  /// One for each worker, and finished. Their items have no holds yet.
  std::deque<Sorter> items;
  /// All of them, since a payout is not found by a key.
  std::vector<Item> payout_items;
  /// Of the keys that older files also have, in order.
  std::vector<Fingerprint> keys;
  /// Those of all the files that were read.
  std::set<Date> days;
  std::uint64_t rows_read = 0;
};

/// `sums` has those of the files that are not new, and gains the others.
Rematch rematch(Basis& basis, const Changes& changes, std::map<std::int64_t, FileSums>& sums, const Budget& budget,
                Progress& progress);

}  // namespace clearday
