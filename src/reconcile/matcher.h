// The second half of a run: gives every record of a partition its outcome.
//
// A hash table settles keys that have at most one row on each side, which is nearly all of them. The rest, and any
// partition too large for memory, are sorted and merged. Both ways end in `settle`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reconcile/breaks.h"
#include "reconcile/intake.h"
#include "reconcile/key_table.h"
#include "reconcile/outcome.h"
#include "reconcile/rules.h"
#include "reconcile/sorter.h"

namespace clearday {

/// One for each thread.
class Matcher {
 public:
  Matcher(const Intake& intake, std::span<const LegRules> rules, const RecordOrder& order, const Budget& budget,
          Breaks& breaks, unsigned worker);

  void match(std::size_t leg, std::size_t partition);

  /// For each leg.
  const std::vector<LegOutcomes>& outcomes() const { return outcomes_; }

 private:
  template <class Visit>
  void for_each_in(std::size_t stream, bool keep_loaded, Visit visit);
  void match_by_hash(Sides<std::size_t> streams, std::size_t records);
  void defer(std::size_t side, PackedRecord record);
  void match_deferred();
  void merge_one_key(Sides<SortedItems>& sorted);

  void settle(Sides<PackedRecord> records);
  void settle_pair(Sides<PackedRecord> records);
  void settle_alone(std::size_t side, PackedRecord record, Outcome outcome);
  void total_gaps(Sides<PackedRecord> records, Differences found);

  const Intake& intake_;
  std::span<const LegRules> rules_;
  const RecordOrder& order_;
  Breaks& breaks_;
  unsigned worker_;
  std::size_t join_bytes_;
  std::vector<LegOutcomes> outcomes_;

  std::size_t leg_ = 0;
  KeyTable table_;
  Region loaded_;
  std::size_t loaded_bytes_ = 0;
  Sides<Sorter> deferred_;
};

}  // namespace clearday
