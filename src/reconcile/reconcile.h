// Start here. Reconciles the legs of a spec, and writes breaks.csv and summary.json.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/file.h"
#include "core/progress.h"
#include "reconcile/breaks.h"
#include "reconcile/budget.h"
#include "reconcile/outcome.h"
#include "reconcile/spec.h"

namespace clearday {

struct Reconciliation {
  struct LegCounts {
    std::string name;
    /// By Outcome. A pair counts once.
    std::array<std::uint64_t, outcome_names.size()> counts{};

    std::uint64_t breaks() const;
  };

  std::vector<LegCounts> legs;
  std::uint64_t rows = 0;
  std::uint64_t rows_on_no_leg = 0;
  std::uint64_t rows_selected_by_no_leg = 0;
  std::uint64_t broken_on_several_legs = 0;
  std::uint64_t spilled_bytes = 0;
  /// What summary.json holds.
  std::string summary_json;

  std::uint64_t breaks() const;
};

/// `spec` is completed. The two files appear in `out_folder` together, or not at all.
/// Results depend on the rows alone: not on their order, the budget or the number of threads.
Reconciliation reconcile(const Spec& spec, const Path& out_folder, const Budget& budget, Progress& progress);

/// The same with no files. It passes on the breaks in the order of breaks.csv.
Reconciliation reconcile(const Spec& spec, const BreakVisit& visit, const Budget& budget, Progress& progress);

}  // namespace clearday
