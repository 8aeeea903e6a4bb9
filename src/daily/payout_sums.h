// One file's part of a leg of payouts. It is kept, so that a run need not read the file's rows again.
#pragma once

#include "files/money_totals.h"
#include "reconcile/payout_rows.h"

namespace clearday {

/// The provider's own rows for its payouts have the type `payout`.
Sides<MoneyTotals> totals_of(const PayoutRows& rows, const Vocabulary& vocabulary);

}  // namespace clearday
