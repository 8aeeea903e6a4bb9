// Stripe's itemized balance and payout reconciliation reports. The user picks their columns.
// https://docs.stripe.com/reports/report-types/payout-reconciliation
#include "formats/providers/movement_decoder.h"
#include "formats/providers/providers.h"

namespace clearday {
namespace {

/// Stripe adds categories, so an unknown one is `other`: it is still counted, and still part of its payout.
Kind kind_of(std::string_view category) {
  if (category == "charge") return Kind::payment;
  if (category == "refund" || category == "partial_capture_reversal") return Kind::refund;
  if (category == "dispute" || category == "dispute_reversal") return Kind::chargeback;
  if (category == "payout" || category == "payout_reversal") return Kind::payout;
  return category == "fee" ? Kind::fee : Kind::other;
}

class StripeReport final : public MovementDecoder {
 public:
  StripeReport(Input text, const DecodeRequest& request)
      : MovementDecoder(open_report(std::move(text), request, {"reporting_category", "gross", "currency"}), request) {
    numbers = table->number_style(std::array{gross_, fee_.value_or(gross_)}, layout().read);
    traits.has_fee = traits.has_fee && fee_;
    if (reads_times()) time_ = need({"created_utc", "created"});
    // The columns without _utc are in a zone that was chosen for the report, and that it does not name.
    if (find({"created_utc"})) {
      times = {layout().read.time.format, Zone::named("UTC")};
    } else if (time_) {
      use_declared_zone(*time_);
    }
  }

  Controls check(const Tallies& /*tallies*/) const override { return {.any = net_ && fee_}; }

 private:
  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    const std::string_view category = cells.raw(row, category_);
    movement.kind = static_cast<Kind>(
        state.kinds.get(category, [&] { return std::optional(static_cast<Label>(kind_of(lower_case(category)))); }));
    read_ids(cells, row, movement);
    if (time_) movement.time = cells.instant(row, *time_);

    const Decimal gross = cells.decimal(row, gross_);
    const Decimal fee = decimal_or_zero(cells, row, fee_);
    const Decimal net = net_ ? cells.decimal(row, *net_) : gross - fee;
    if (fee_ && net != gross - fee) state.fail(row, "net", net, gross - fee);
    const Label settled_in = currency(state, row, currency_);
    if (wants_settlements()) {
      const bool is_due = due_ && time_ && !cells.raw(row, *due_).empty();
      movement.settlement = {net, settled_in, is_due ? cells.instant(row, *due_) : movement.time};
    }

    // After a conversion, the order is in the customer's currency and the fee is not.
    const bool has_facing = facing_amount_ && facing_currency_ && !cells.raw(row, *facing_currency_).empty();
    movement.currency = has_facing ? currency(state, row, *facing_currency_) : settled_in;
    movement.amount = gross;
    if (movement.currency == settled_in) {
      movement.fee = fee;
    } else if (facing_amount_) {
      const Decimal facing = abs(cells.decimal(row, *facing_amount_));
      movement.amount = gross.units < 0 ? -facing : facing;
    }
  }

  /// Refunds and disputes repeat their payment's intent, so each goes by its own id.
  void read_ids(Cells& cells, Row row, Movement& movement) const {
    const std::string_view source = id(cells, row, source_);
    std::string_view payment = id(cells, row, intent_);
    if (payment.empty()) payment = id(cells, row, charge_);
    movement.txn_id = movement.kind == Kind::payment && !payment.empty() ? payment : source;
    movement.order_id = order_ ? cells.id(row, *order_) : payment;
    movement.batch = id(cells, row, payout_);
    if (movement.kind == Kind::payout && movement.batch.empty()) movement.batch = source;
    movement.payout_reference = id(cells, row, trace_);
  }

  Column category_ = need({"reporting_category"});
  Column currency_ = need({"currency"});
  Column gross_ = need({"gross"});
  std::optional<Column> fee_ = find({"fee"});
  std::optional<Column> net_ = find({"net"});
  std::optional<Column> time_;
  std::optional<Column> due_ = find({"automatic_payout_effective_at_utc", "automatic_payout_effective_at"});
  std::optional<Column> source_ = find({"source_id"});
  std::optional<Column> intent_ = find({"payment_intent_id"});
  std::optional<Column> charge_ = find({"charge_id"});
  std::optional<Column> order_ = find({"payment_metadata[order_id]"});
  std::optional<Column> payout_ = find({"automatic_payout_id"});
  std::optional<Column> trace_ = find({"trace_id"});
  std::optional<Column> facing_amount_ = find({"customer_facing_amount"});
  std::optional<Column> facing_currency_ = find({"customer_facing_currency"});
};

}  // namespace

bool is_stripe_report(std::string_view head) {
  return has_columns(head, {"reporting_category", "gross", "balance_transaction_id"}) ||
         has_columns(head, {"reporting_category", "gross", "source_id"});
}

std::unique_ptr<Decoder> open_stripe_report(Input text, const DecodeRequest& request) {
  return std::make_unique<StripeReport>(std::move(text), request);
}

}  // namespace clearday
