// Adyen's settlement details report. https://docs.adyen.com/reporting/settlement-detail-report
#include "formats/providers/movement_decoder.h"
#include "formats/providers/providers.h"

namespace clearday {
namespace {

/// In minutes. Abbreviations with several meanings, such as CST and IST, are left out and need a declared zone.
constexpr std::array<std::pair<std::string_view, int>, 24> zone_offsets = {{
    {"UTC", 0},    {"GMT", 0},    {"WET", 0},    {"WEST", 60},  {"BST", 60},   {"CET", 60},
    {"CEST", 120}, {"EET", 120},  {"EEST", 180}, {"SGT", 480},  {"HKT", 480},  {"JST", 540},
    {"KST", 540},  {"AEST", 600}, {"AEDT", 660}, {"NZST", 720}, {"NZDT", 780}, {"BRT", -180},
    {"EDT", -240}, {"EST", -300}, {"MDT", -360}, {"MST", -420}, {"PDT", -420}, {"PST", -480},
}};

Kind kind_of(std::string_view type) {
  if (type == "Settled") return Kind::payment;
  if (type == "Refunded" || type == "RefundedReversed") return Kind::refund;
  if (type.contains("Chargeback")) return Kind::chargeback;
  if (type == "Fee" || type == "MiscCosts" || type == "PaymentCost" || type == "InvoiceDeduction") return Kind::fee;
  return type == "MerchantPayout" ? Kind::payout : Kind::other;
}

class AdyenReport final : public MovementDecoder {
 public:
  AdyenReport(Input text, const DecodeRequest& request)
      : MovementDecoder(open_report(std::move(text), request, {"Psp Reference", "Type", "Net Currency"}), request),
        zone_(layout().read.time.zone.or_else([&] { return layout().fallback_zone; })) {
    for (const std::string_view name : {"Commission (NC)", "Markup (NC)", "Scheme Fees (NC)", "Interchange (NC)"}) {
      if (const std::optional<Column> column = table->find(name)) fees_.push_back(*column);
    }
    // Payment Fees repeats the sum of those four.
    if (fees_.size() < 4 && find({"Payment Fees (NC)"})) fees_ = {need({"Payment Fees (NC)"})};
    numbers = table->number_style(std::array{gross_credit_, gross_debit_, net_credit_, net_debit_}, layout().read);
    times = {layout().read.time.format, Zone::named("UTC")};
    // A row is dated by its capture, which may come days after the payment.
    traits.time_tolerance = 7 * twenty_four_hours;
  }

  Controls check(const Tallies& tallies) const override {
    Controls controls{.any = !tallies.empty()};
    for (const auto& [batch, sums] : tallies)
      controls.check(sums[1], sums[0], [&] {
        return fmt::format("net debits and payout of batch {}, against its net credits", excerpt(batch));
      });
    return controls;
  }

 private:
  void read(DecodeState& state, Row row, Movement& movement) const override {
    Cells& cells = state.cells;
    const std::string_view type = cells.raw(row, type_);
    movement.kind =
        static_cast<Kind>(state.kinds.get(type, [&] { return std::optional(static_cast<Label>(kind_of(type))); }));
    movement.time = time_of(state, row);
    read_ids(cells, row, movement);

    const Decimal credit = decimal_or_zero(cells, row, net_credit_);
    const Decimal debit = decimal_or_zero(cells, row, net_debit_);
    const Label settled_in = currency(state, row, net_currency_);
    if (wants_settlements()) movement.settlement = {credit - debit, settled_in, movement.time};
    const std::span<Decimal> sums = batch_tally(state, row, movement.batch);
    sums[0] += credit;
    sums[1] += debit;
    // Each merchant account numbers its own batches.
    if (wants_settlements() && account_ && !movement.batch.empty()) {
      if (movement.payout_reference.empty()) movement.payout_reference = movement.batch;
      movement.batch = state.keep(state.group.assign(movement.batch).append(", ").append(cells.text(row, *account_)));
    }

    if (cells.raw(row, gross_credit_).empty() && cells.raw(row, gross_debit_).empty()) {
      movement.amount = credit - debit;
      movement.currency = settled_in;
      return;
    }
    movement.amount = decimal_or_zero(cells, row, gross_credit_) - decimal_or_zero(cells, row, gross_debit_);
    movement.currency = currency(state, row, gross_currency_);
    Decimal fee;
    for (const Column column : fees_) fee += decimal_or_zero(cells, row, column);
    if (movement.currency != settled_in) return;
    movement.fee = fee;
    // A converted row cannot be checked, as its rate is printed rounded.
    const Decimal computed = movement.amount - fee;
    if (!fees_.empty() && computed != credit - debit && abs(computed - (credit - debit)) > Decimal{1, 2})
      state.fail(row, "net", credit - debit, computed);
  }

  void read_ids(Cells& cells, Row row, Movement& movement) const {
    movement.txn_id = movement.order_id = cells.id(row, merchant_reference_);
    movement.batch = id(cells, row, batch_);
    if (movement.kind == Kind::refund || movement.kind == Kind::chargeback)
      movement.txn_id = cells.id(row, modification_);
    if (movement.kind != Kind::payout) return;
    // "TX1234XT batch 3, Account"
    const std::string_view text = cells.text(row, modification_);
    movement.payout_reference = text.substr(0, text.find(' '));
  }

  std::span<Decimal> batch_tally(DecodeState& state, Row row, std::string_view batch) const {
    state.group.assign(batch)
        .append(" of ")
        .append(account_ ? state.cells.raw(row, *account_) : "")
        .append(" in ")
        .append(state.cells.raw(row, net_currency_));
    return state.tally(state.group, 2);
  }

  Instant time_of(DecodeState& state, Row row) const {
    Cells& cells = state.cells;
    const Instant as_if_utc = cells.instant(row, time_);
    const std::string_view abbreviation = cells.raw(row, abbreviation_);
    const Label known = state.other_words.get(abbreviation, [&] {
      return std::optional(static_cast<Label>(
          std::ranges::find(zone_offsets, abbreviation, [](const auto& entry) { return entry.first; }) -
          zone_offsets.begin()));
    });
    if (known < zone_offsets.size()) return as_if_utc - zone_offsets[known].second * minute;
    const Date date = Date::in_utc(as_if_utc);
    if (zone_) return cells.take(row, time_, zone_->resolve({date, {as_if_utc.ns - date.utc_midnight().ns}}));
    if (reads_times())
      cells.reject(row, abbreviation_, "may mean several zones; set zone (--zone) to the account's own");
    return no_time;
  }

  std::optional<Zone> zone_;
  std::optional<Column> account_ = find({"Merchant Account"});
  Column merchant_reference_ = need({"Merchant Reference"});
  Column modification_ = need({"Modification Reference"});
  Column time_ = need({"Creation Date"});
  Column abbreviation_ = need({"TimeZone"});
  Column type_ = need({"Type"});
  Column gross_currency_ = need({"Gross Currency"});
  Column gross_debit_ = need({"Gross Debit (GC)"});
  Column gross_credit_ = need({"Gross Credit (GC)"});
  Column net_currency_ = need({"Net Currency"});
  Column net_debit_ = need({"Net Debit (NC)"});
  Column net_credit_ = need({"Net Credit (NC)"});
  std::optional<Column> batch_ = find({"Batch Number"});
  std::vector<Column> fees_;
};

}  // namespace

bool is_adyen_report(std::string_view head) {
  return has_columns(head, {"Psp Reference", "Net Credit (NC)", "Net Debit (NC)"});
}

std::unique_ptr<Decoder> open_adyen_report(Input text, const DecodeRequest& request) {
  return std::make_unique<AdyenReport>(std::move(text), request);
}

}  // namespace clearday
