// Many to one: each payout, as the net of its rows, against one line of a bank statement.
#pragma once

#include "reconcile/payout_rows.h"
#include "reconcile/settler.h"

namespace clearday {

/// By reference where a line has one, and otherwise by amount within the leg's range of time.
/// Where two candidates are equally good, each is `ambiguous`.
void match_payouts(const PayoutRows& rows, Settler& settler);

}  // namespace clearday
