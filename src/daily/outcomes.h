// Works out the state after a run from the state before it. It writes nothing to the database.
#pragma once

#include "daily/rematch.h"
#include "store/staging.h"

namespace clearday {

/// Gets each identity whose breaks or settled refunds have changed, with those that it now has on the days that were
/// worked on, packed.
using ChangedItems = std::function<void(std::int64_t identity, std::string_view packed)>;

struct OutcomeJob {
  Basis& basis;
  const RunState& before;
  /// With none, every row is matched again.
  std::optional<Changes> changes;
  /// Where the days' new files go. With none, only their totals and hashes are worked out.
  Staging* staging = nullptr;
  ChangedItems changed;
  /// The live breaks of days that have lost their file, in place of its items.
  std::vector<Item> stand_ins;
};

struct Outcomes {
  RunState state;
  std::set<Date> days_worked_on;
};

Outcomes work_out(const OutcomeJob& job, const Budget& budget, Progress& progress);

}  // namespace clearday
