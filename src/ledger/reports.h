// The ledger as accountants read it.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "ledger/ledger.h"

namespace clearday {

struct TrialBalance {
  struct Line {
    /// Null on a currency's line of totals.
    const Account* account = nullptr;
    const Currency* currency = nullptr;
    Decimal debit;
    Decimal credit;
  };

  /// By currency, type and id. A control account stands for its sub-accounts.
  std::vector<Line> lines;
  /// Currencies that do not balance, and control accounts that are not the sum of their sub-accounts.
  Findings findings;
};

TrialBalance trial_balance(Database& database, const Accounts& accounts, const AsOf& as_of = {});

/// Passes the whole ledger to `write`, piece by piece, as a journal for hledger.
void export_journal(Database& database, const Accounts& accounts, const Sink& write);

}  // namespace clearday
