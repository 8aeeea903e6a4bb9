// Start here. Reconciliation over a book's stored files, day after day.
//
// Every live row of a leg is matched against every other under its key, whatever their days. So outcomes do not depend
// on the order in which files came, and the window only decides whether a lone row is in transit or a break.
#pragma once

#include "core/progress.h"
#include "daily/state.h"
#include "files/lookup.h"
#include "reconcile/budget.h"
#include "store/findings.h"

namespace clearday {

struct RunReport {
  /// The latest, which is an earlier one if there was nothing to do.
  std::int64_t number = 0;
  std::uint64_t rows_read = 0;
  std::uint64_t opened = 0;
  std::uint64_t cleared = 0;
  /// Breaks whose rows changed beneath a decision.
  std::uint64_t flagged = 0;
};

enum class Scope : std::uint8_t { what_changed, everything };

RunReport bring_up_to_date(Book& book, Scope scope, const Budget& budget, Progress& progress);

/// Whether a file, the spec or a decision has changed since the last run.
bool has_unreconciled_changes(Database& database);

/// Those of the keys that have gained or lost a row since the last run. Refuses if the spec has changed.
KeySet keys_changed_since_last_run(Book& book, const KeySet& keys);

/// Matches all the rows that the run had again, and adds a finding for each day that comes out otherwise than it did.
RunState reproduce(Book& book, std::int64_t run, const Budget& budget, Progress& progress, Findings& findings,
                   const std::function<void(const Item&)>& take_break = {});

/// Reproduces the last run, and holds the breaks against it and against their history.
void verify_reconciliation(Book& book, const Budget& budget, Findings& findings);

}  // namespace clearday
