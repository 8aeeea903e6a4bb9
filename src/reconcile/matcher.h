// The second half of a run: gives every record of a partition its outcome.
//
// A hash table settles keys that have at most one row on each side, which is nearly all of them. The rest, and any
// partition too large for memory, are sorted and merged.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/sorter.h"
#include "reconcile/intake.h"
#include "reconcile/key_table.h"
#include "reconcile/outcome.h"
#include "reconcile/rules.h"
#include "reconcile/settler.h"

namespace clearday {

struct MatchingJob {
  const Spec& spec;
  const Intake& intake;
  const Vocabulary& vocabulary;
  const Budget& budget;
  /// For each of the spec's legs.
  std::span<const LegRules> rules;
  VerdictSink& sink;
};

/// On all the budget's threads. Finishes the sink if the spec's last leg is among them.
void match_legs(const MatchingJob& job, std::span<const std::size_t> legs, std::span<LegOutcomes> outcomes,
                const std::function<void()>& after_each_partition);

/// One for each thread.
class Matcher {
 public:
  Matcher(const Intake& intake, const RecordOrder& order, const Budget& budget);

  void match(const LegStreams& layout, std::size_t partition, Settler& settler);

 private:
  template <class Visit>
  void for_each_in(std::size_t stream, bool keep_loaded, Visit visit);
  void match_by_hash(Sides<std::size_t> streams, std::size_t records, Settler& settler);
  void defer(std::size_t side, PackedRecord record, Settler& settler);
  void match_deferred(Settler& settler);

  const Intake& intake_;
  const RecordOrder& order_;
  std::size_t join_bytes_;
  KeyTable table_;
  Region loaded_;
  std::size_t loaded_bytes_ = 0;
  Sides<Sorter> deferred_;
};

}  // namespace clearday
