// Work that spans the whole book: closing a day, and verifying everything.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "close/reconcile_book.h"
#include "statements/statements.h"
#include "store/book.h"
#include "swap/swap.h"

namespace clearday {

struct DayClose {
  std::optional<DayReconciliation> reconciliation;
  std::optional<SwapRun> swap;
  std::optional<StatementRun> statements;
  /// On the last day of a month.
  std::optional<StatementRun> monthly_statements;
  /// What must come before the close is complete. Running it again then does the rest.
  std::vector<std::string> waiting_for;

  bool needs_attention() const;
};

/// Reconciles if the book has sources, charges swap if it has positions, and issues the statements.
DayClose close_day(Book& book, Date day, const Budget& budget, Progress& progress);

struct Verification {
  Findings findings;
  std::int64_t entries = 0;
  /// Kept elsewhere, it shows later whether anyone has rewritten the chain.
  std::string chain_head;

  /// What a correction can put right. Nothing, if the chain itself is broken.
  std::set<std::string> damaged_accounts;
  bool has_damaged_positions = false;
  std::set<Date> nights_to_resettle;
};

/// Checks the hash chain and the files, and recomputes everything derived.
/// `earlier_head` is one that was kept elsewhere, and must still be in the chain.
Verification verify(Book& book, std::optional<std::string_view> earlier_head = {});

/// For monitoring, where nobody is watching the outcome.
void record_verification(Book& book, const Verification& verification);

/// Proposes the corrections that the book has not been asked for yet, and gives their ids.
std::vector<std::string> propose_fixes(Book& book, const Verification& verification);

}  // namespace clearday
