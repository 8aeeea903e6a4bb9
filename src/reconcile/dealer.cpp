#include "reconcile/dealer.h"

#include <algorithm>

#include "core/money.h"

namespace clearday {
namespace {

Kind kind_under(KindRule rule, Kind kind, const Decimal& amount) {
  if (rule == KindRule::none) return Kind::payment;
  if (rule == KindRule::by_kind && kind != Kind::payment) return kind;
  return kind == Kind::refund || amount.units < 0 ? Kind::refund : Kind::payment;
}

template <class Test>
void keep_if(std::span<std::uint8_t>& rows, Test test) {
  rows = rows.first(rows.size() - std::ranges::remove_if(rows, std::not_fn(test)).size());
}

bool passes(const RecordBatch& batch, std::size_t row, const Filter& filter, LabelCache& accepted) {
  switch (filter.on) {
    case Filter::On::currency: return std::ranges::contains(filter.labels, batch.currency[row]);
    case Filter::On::status: return std::ranges::contains(filter.labels, batch.status[row]);
    case Filter::On::kind: return std::ranges::contains(filter.labels, static_cast<Label>(batch.kind[row]));
    case Filter::On::text: break;
  }
  const std::string_view text = batch.texts[filter.field][row];
  return accepted.get(text, [&] { return std::optional<Label>(filter.accepts(text)); }) != 0;
}

void keep_what_the_leg_is_for(const RecordBatch& batch, const Route& route, std::span<std::uint8_t>& rows) {
  if (route.customers_only) keep_if(rows, [&](std::uint8_t row) { return batch.kind[row] <= Kind::chargeback; });
  if (route.is_for_payouts) keep_if(rows, [&](std::uint8_t row) { return batch.status[row] != Vocabulary::failed; });
}

}  // namespace

void Dealer::deal(const RecordBatch& batch, std::uint32_t file, std::size_t source, const SourceRoutes& routes) {
  SourceRead& read = sources_[source];
  has_failed_rows_[source] =
      has_failed_rows_[source] || std::ranges::count(std::span(batch.status).first(batch.size), Vocabulary::failed) > 0;

  for (std::size_t row = 0; row < batch.size; ++row) {
    values_[row] = {batch.amount[row], batch.currency[row], batch.status[row]};
    read.all[batch.currency[row]].add(batch.amount[row]);
  }

  RecordBatch::Values<bool> taken{};
  RecordBatch::Values<bool> selected{};
  bool all_taken = false;
  bool any_selects = false;
  for (const Route& route : routes.routes) {
    std::span<std::uint8_t> rows = select(batch, route);
    if (!route.filters.empty()) {
      any_selects = true;
      for (const std::uint8_t row : rows) selected[row] = true;
    }
    keep_what_the_leg_is_for(batch, route, rows);
    if (watcher_ != nullptr) watcher_->took(batch, route, rows);
    route.is_for_payouts ? gather_payouts(batch, file, route, rows) : send(batch, file, route, rows);
    all_taken = all_taken || route.takes_every_row();
    if (route.takes_every_row()) continue;
    for (const std::uint8_t row : rows) {
      taken[row] = true;
      if (!route.is_for_payouts) leg_totals_[route.leg][route.side][batch.currency[row]].add(batch.amount[row]);
    }
  }
  for (std::size_t row = 0; (any_selects || !all_taken) && row < batch.size; ++row) {
    if (any_selects && !selected[row]) read.selected_by_no_leg[batch.currency[row]].add(batch.amount[row]);
    if (!all_taken && !taken[row]) read.on_no_leg[batch.currency[row]].add(batch.amount[row]);
  }
}

void Dealer::gather_payouts(const RecordBatch& batch, std::uint32_t file, const Route& route,
                            std::span<const std::uint8_t> rows) {
  const KeyJoiner::Keys& keys = keys_.of(batch.texts, route.key, rows);
  PayoutRows& gathered = payout_rows_[route.leg];
  for (const std::uint8_t row : rows) {
    Settlement money = route.side == platform ? batch.settlement[row]
                                              : Settlement{batch.amount[row], batch.currency[row], batch.time[row]};
    // A fee for the payout itself never reaches the bank.
    if (route.side == platform && batch.kind[row] == Kind::payout)
      money = {-batch.amount[row], batch.currency[row], money.due};
    leg_totals_[route.leg][route.side][money.currency].add(money.net);
    const RowGroup group{{1, money.net}, {file, batch.line[row]}, money.due};
    if (route.side == platform) {
      gathered.add_provider_row(keys[row], batch.texts[route.payout_reference][row], batch.kind[row], money.currency,
                                group);
    } else {
      gathered.bank_lines.push_back({group, money.currency, std::string(keys[row])});
    }
  }
}

std::span<std::uint8_t> Dealer::select(const RecordBatch& batch, const Route& route) {
  selected_ = every_row;
  std::span<std::uint8_t> rows = std::span(selected_).first(batch.size);
  for (const Filter& filter : route.filters) {
    LabelCache& accepted = accepted_[&filter];
    keep_if(rows, [&](std::uint8_t row) { return passes(batch, row, filter, accepted); });
  }
  return rows;
}

[[gnu::noinline]] void Dealer::expect_fees(const RecordBatch& batch, const Route& route,
                                           std::span<const std::uint8_t> rows) {
  static const std::map<std::string, int> iso_scales = iso_4217_scales();
  for (const std::uint8_t row : rows) {
    const auto applies = [&](const FeeRoute& fee) {
      return fee.tier->is_for_refunds == (batch.amount[row].units < 0) && batch.time[row] >= fee.from &&
             std::ranges::all_of(fee.filters,
                                 [&](const Filter& filter) { return passes(batch, row, filter, accepted_[&filter]); });
    };
    const auto fee =
        batch.status[row] == Vocabulary::failed ? route.fees.end() : std::ranges::find_if(route.fees, applies);
    has_fees_[row] = fee != route.fees.end() || batch.has_fee[row];
    fees_[row] = batch.fee[row];
    if (fee == route.fees.end()) continue;
    if (batch.currency[row] >= scales_.size()) {
      scales_.clear();
      for (const std::string& code : vocabulary_.currencies.texts_so_far())
        scales_.push_back(iso_scales.contains(code) ? std::optional(iso_scales.at(code)) : std::nullopt);
    }
    fees_[row] = fee->tier->fee_on(batch.amount[row], scales_[batch.currency[row]].value_or(batch.amount[row].scale));
  }
}

[[gnu::flatten]] void Dealer::send(const RecordBatch& batch, std::uint32_t file, const Route& route,
                                   std::span<const std::uint8_t> rows) {
  const KeyJoiner::Keys& keys = keys_.of(batch.texts, route.key, rows);
  if (!route.fees.empty()) expect_fees(batch, route, rows);
  const auto& fees = route.fees.empty() ? batch.fee : fees_;
  const auto& has_fees = route.fees.empty() ? batch.has_fee : has_fees_;
  const auto parts_of = [&, kind_rule = route.kind_rule, compares_fees = route.compares_fees](std::size_t row) {
    return PackedRecord::Parts{.key = keys[row],
                               .file = file,
                               .line = batch.line[row],
                               .kind = kind_under(kind_rule, batch.kind[row], batch.amount[row]),
                               .time = batch.time[row],
                               .values = values_[row],
                               .amount = &batch.amount[row],
                               .fee = compares_fees && has_fees[row] ? &fees[row] : nullptr};
  };
  RecordBatch::Values<std::uint8_t> not_held{};
  if (watcher_ != nullptr && watcher_->may_hold()) {
    const auto is_held = [&](std::uint8_t row) {
      return batch.amount[row].units < 0 && batch.kind[row] <= Kind::refund && watcher_->holds(route, parts_of(row));
    };
    rows = {not_held.begin(), std::ranges::remove_copy_if(rows, not_held.begin(), is_held).out};
  }

  const std::size_t first_stream = route.streams.stream(route.side, 0);
  const std::size_t partition_mask = route.streams.partitions() - 1;
  for (const std::uint8_t row : rows)
    streams_[row] =
        static_cast<std::uint32_t>(first_stream + (partition_hash(keys[row], batch.line[row]) & partition_mask));
  for (const std::uint8_t row : rows) partitions_.expect(streams_[row]);

  // The few that need more wait, which keeps calls out of the loop.
  RecordBatch::Values<std::uint8_t> left{};
  std::size_t left_count = 0;
  Partitions& partitions = partitions_;
  for (const std::uint8_t row : rows) {
    if (!partitions.add_quickly(streams_[row], parts_of(row))) [[unlikely]] {
      left[left_count++] = row;
    }
  }
  for (const std::uint8_t row : std::span(left).first(left_count)) partitions.add(streams_[row], parts_of(row));
}

void Dealer::hand_over(Intake& intake) && {
  for (std::size_t source = 0; source < sources_.size(); ++source) {
    intake.facts[source].has_failed_rows |= has_failed_rows_[source];
    intake.sources[source].all += sources_[source].all;
    intake.sources[source].on_no_leg += sources_[source].on_no_leg;
    intake.sources[source].selected_by_no_leg += sources_[source].selected_by_no_leg;
  }
  for (std::size_t leg = 0; leg < leg_totals_.size(); ++leg) {
    intake.payout_rows[leg].take(std::move(payout_rows_[leg]));
    for (const std::size_t side : {platform, counterparty}) intake.leg_totals[leg][side] += leg_totals_[leg][side];
  }
}

}  // namespace clearday
