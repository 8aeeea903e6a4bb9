// A book's reconciliation from end to end: the ledger as a source, the run, and the review rules.
#pragma once

#include "corrections/review_rules.h"
#include "daily/day_summary.h"

namespace clearday {

struct BookReconciliation {
  RunReport run;
  Review review;

  std::string describe() const;
};

/// Whether it has files, a spec of its own, or a topic of records.
bool is_set_up_to_reconcile(Database& database);

BookReconciliation reconcile_book(Book& book, Scope scope, const Budget& budget, Progress& progress);

struct DayReconciliation : BookReconciliation {
  DaySummary summary;

  bool needs_attention() const { return summary.open_breaks > 0 || summary.lacks_files(); }
};

/// The same, and then the day's summary. With `out`, it also writes breaks.csv and summary.json there.
DayReconciliation reconcile_day(Book& book, Date day, Scope scope, const std::optional<Path>& out, const Budget& budget,
                                Progress& progress);

/// Half of the machine's memory, and all its cores.
Budget usual_budget(const Book& book);

}  // namespace clearday
