#include "corrections/types/break_money.h"
#include "daily/refunds.h"

namespace clearday {
namespace {

/// That money leaves the clearing account for real, so taking it back there would misstate what the provider holds.
void refuse_if_refunded_too_much(Database& database, const Break& one) {
  if (one.moved == Decimal{} || (one.remaining().begin()->second.units < 0) == (one.moved.units < 0)) return;
  for (const Refund& refund : read_refunds(database)) {
    if (!refund.is_undone && refund.keys.contains({one.item.leg, one.item.key}))
      throw Error(Code::bad_usage, "break {} is of refund {}, which was too much; {}", one.id, refund.id,
                  refund.batch ? "the ledger has that loss already, so explain the break" : "undo its correction");
  }
}

void plan(Plan& plan) {
  BreakPlan breaks(plan);
  for (const Break& one : breaks.breaks()) {
    const RunLeg& leg = breaks.leg_of(one);
    const BreakSum sum = breaks.sum_for(one);
    refuse_if_refunded_too_much(plan.database, one);
    // A payout's difference is still at the provider.
    const Account& clearing =
        breaks.clearing_account(leg.sources[leg.match == Match::payouts ? platform : counterparty], sum.currency);
    breaks.move(one, sum, clearing, breaks.other_account("write_offs", sum.currency), "write_off",
                BreakState::written_off,
                fmt::format("Writes off a {} of {} {} on break {} ({} of {})", sum.surplus.units > 0 ? "gain" : "loss",
                            to_string(abs(sum.surplus)), sum.currency, one.id, one.kind(), excerpt(one.item.key)));
  }
}

}  // namespace

CorrectionType write_off_type() {
  return {.name = "write-off",
          .summary = "Take the difference of open breaks as a gain or a loss",
          .example = "--breaks 12,15",
          .parameters = break_parameters("A part of one break's difference",
                                         "The account that bears it (default: the house's write-offs)"),
          .plan = plan,
          .on_proposal = note_proposal,
          .apply_undo = take_back_from_breaks};
}

}  // namespace clearday
