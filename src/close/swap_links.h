// Where swap meets statements and reconciliation.
#pragma once

#include "reconcile/reconcile.h"
#include "statements/document.h"
#include "swap/swap.h"

namespace clearday {

/// Lists the positions behind a swap entry.
Itemiser swap_itemiser(Book& book);

struct SwapComparison {
  SwapRun run;
  std::optional<Reconciliation> reconciliation;
};

/// A dry run that leaves charges.csv and charges.jsonl in `folder`. Given `theirs`, a file of position, amount and
/// currency, it also leaves breaks.csv and summary.json there.
SwapComparison shadow_run(Book& book, Date night, const Path& folder, const std::optional<Path>& theirs,
                          const ReadOptions& options, const Budget& budget);

}  // namespace clearday
