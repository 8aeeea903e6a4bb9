#include "corrections/types/break_money.h"
#include "daily/refunds.h"

namespace clearday {
namespace {

void plan(Plan& plan) {
  BreakPlan breaks(plan);
  RefundPlanner planner(plan.book, breaks.breaks());
  for (const Break& one : breaks.breaks()) {
    const BreakSum sum = breaks.sum_for(one);
    Refund refund = planner.plan(one, sum.surplus);
    refund.correction = plan.correction.number;
    breaks.move(one, sum, breaks.other_account("refunds", sum.currency),
                breaks.clearing_account(refund.source, sum.currency), "refund", BreakState::refunded,
                fmt::format("Instructs {} to refund {} {} of payment {} (break {})", refund.source,
                            to_string(refund.amount), sum.currency, excerpt(refund.payment), one.id));
    plan.once_posted([refund](Change& change) { record_refund(change, refund); });
  }
}

void plan_undo(Plan& plan, const Correction& original) {
  const std::vector<Refund> refunds = read_refunds(plan.database);
  const auto settled = settled_refunds(plan.database, refunds);
  for (const Refund& refund : refunds) {
    if (refund.correction != original.number) continue;
    if (refund.batch || settled.contains(refund.id))
      throw Error(
          Code::stale, "{} cannot be undone: refund {} {}", excerpt(original.id), refund.id,
          refund.batch ? "has gone out in the export " + excerpt(*refund.batch) : "is already in the provider's file");
    plan.once_posted([refund](Change& change) { record_undone(change, refund); });
  }
}

}  // namespace

CorrectionType refund_type() {
  return {
      .name = "refund",
      .summary = "Give customers back what open breaks show that they paid for nothing",
      .example = "--breaks 12",
      .parameters = break_parameters("A part of what one break shows",
                                     "The account that was credited with the payment (default: the house's refunds)"),
      .plan = plan,
      .on_proposal = note_proposal,
      .plan_undo = plan_undo,
      .apply_undo = take_back_from_breaks};
}

}  // namespace clearday
