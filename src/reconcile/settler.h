// Gives rows their outcome: counts them, totals them, and passes them on.
#pragma once

#include <cstddef>
#include <cstdint>

#include "reconcile/outcome.h"
#include "reconcile/rules.h"

namespace clearday {

struct Verdict {
  std::size_t leg = 0;
  Outcome outcome = Outcome::duplicate;
  Differences differences = 0;
  /// Either may be missing.
  Sides<PackedRecord> records;
  /// How many rows each stands for.
  Sides<std::uint64_t> rows{};
  /// For a split: the rows of the side that has several.
  std::span<const OwnedRecord> parts;

  PackedRecord any_record() const { return records[platform] ? records[platform] : records[counterparty]; }
};

/// Gets every verdict but those on pairs that are plainly equal. Workers call it at the same time.
class VerdictSink {
 public:
  virtual ~VerdictSink() = default;
  virtual void add(unsigned worker, const Verdict& found) = 0;
  virtual void finish(unsigned worker) = 0;
};

/// One for each thread and leg. A record may stand for several rows, and then its amount is their sum.
class Settler {
 public:
  Settler(std::size_t leg, const LegRules& rules, LegOutcomes& outcomes, VerdictSink& sink, unsigned worker)
      : leg_(leg), rules_(rules), outcomes_(outcomes), sink_(sink), worker_(worker) {}

  const LegRules& rules() const { return rules_; }

  /// All that there is under a key. Either record may be missing.
  void settle(Sides<PackedRecord> records);
  void pair(Sides<PackedRecord> records, Sides<std::uint64_t> rows = {1, 1}, std::span<const OwnedRecord> parts = {});
  void alone(std::size_t side, PackedRecord record, Outcome outcome, std::uint64_t rows = 1);

  /// Pairs that are plainly equal, so that one sum serves both sides.
  void equal_pairs(const ByCurrency<Total>& totals);

 private:
  void total_gaps(Sides<PackedRecord> records, Differences found);

  std::size_t leg_;
  const LegRules& rules_;
  LegOutcomes& outcomes_;
  VerdictSink& sink_;
  unsigned worker_;
};

}  // namespace clearday
