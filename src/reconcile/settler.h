// Gives rows their outcome: counts them, totals them, and passes on the breaks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "reconcile/breaks.h"
#include "reconcile/outcome.h"
#include "reconcile/rules.h"

namespace clearday {

/// One for each thread and leg. A record may stand for several rows, and then its amount is their sum.
class Settler {
 public:
  Settler(std::size_t leg, const LegRules& rules, LegOutcomes& outcomes, Breaks& breaks, unsigned worker)
      : leg_(leg), rules_(rules), outcomes_(outcomes), breaks_(breaks), worker_(worker) {}

  const LegRules& rules() const { return rules_; }

  /// All that there is under a key. Either record may be missing.
  void settle(Sides<PackedRecord> records);
  void pair(Sides<PackedRecord> records, Sides<std::uint64_t> rows = {1, 1});
  void alone(std::size_t side, PackedRecord record, Outcome outcome, std::uint64_t rows = 1);

  /// Pairs that are plainly equal, so that one sum serves both sides.
  void equal_pairs(const ByCurrency<Total>& totals);

 private:
  void total_gaps(Sides<PackedRecord> records, Differences found);

  std::size_t leg_;
  const LegRules& rules_;
  LegOutcomes& outcomes_;
  Breaks& breaks_;
  unsigned worker_;
};

}  // namespace clearday
