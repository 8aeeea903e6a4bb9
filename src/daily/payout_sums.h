// One file's part of a leg of payouts. It is kept, so that a run need not read the file's rows again.
#pragma once

#include "files/money_totals.h"
#include "reconcile/payout_rows.h"

namespace clearday {

/// Leaves out the file's number, which differs from run to run. This is a stored format.
std::string pack_payouts(const PayoutRows& rows, const Vocabulary& vocabulary);
PayoutRows unpack_payouts(std::string_view bytes, std::uint32_t file, Vocabulary& vocabulary);

/// The provider's own rows for its payouts have the type `payout`.
Sides<MoneyTotals> totals_of(const PayoutRows& rows, const Vocabulary& vocabulary);

}  // namespace clearday
