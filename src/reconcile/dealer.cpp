#include "reconcile/dealer.h"

#include <algorithm>
#include <numeric>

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

}  // namespace

void Dealer::deal(const RecordBatch& batch, std::uint32_t file, std::size_t source, const SourceRoutes& routes) {
  SourceRead& read = sources_[source];
  read.has_failed_rows |= std::ranges::count(std::span(batch.status).first(batch.size), Vocabulary::failed) > 0;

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
    if (route.customers_only) keep_if(rows, [&](std::uint8_t row) { return batch.kind[row] <= Kind::chargeback; });
    if (route.is_for_payouts) keep_if(rows, [&](std::uint8_t row) { return batch.status[row] != Vocabulary::failed; });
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
  const Keys& keys = route.key.size() == 1 ? batch.texts[route.key[0]] : joined_keys(batch, route, rows);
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
  static constexpr auto every_row = [] {
    RecordBatch::Values<std::uint8_t> numbers{};
    std::ranges::iota(numbers, std::uint8_t{0});
    return numbers;
  }();
  selected_ = every_row;
  std::span<std::uint8_t> rows = std::span(selected_).first(batch.size);
  for (const Filter& filter : route.filters) {
    LabelCache& accepted = accepted_[&filter];
    keep_if(rows, [&](std::uint8_t row) { return passes(batch, row, filter, accepted); });
  }
  return rows;
}

// Parts are joined by "|". Escaping keeps ("a|b", "c") apart from ("a", "b|c").
[[gnu::noinline]] const Dealer::Keys& Dealer::joined_keys(const RecordBatch& batch, const Route& route,
                                                          std::span<const std::uint8_t> rows) {
  key_text_.clear();
  RecordBatch::Values<std::size_t> ends{};
  for (const std::uint8_t row : rows) {
    const std::size_t start = key_text_.size();
    for (const std::size_t field : route.key) {
      const std::string_view part = batch.texts[field][row];
      if (part.contains('|') || part.contains('\\')) [[unlikely]] {
        for (const char c : part) key_text_.append(c == '|' || c == '\\' ? "\\" : "") += c;
      } else {
        key_text_ += part;
      }
      key_text_ += '|';
    }
    const std::size_t size = key_text_.size() - start;
    if (size > PackedRecord::max_key_bytes)
      throw Error(Code::over_limit, "line {}: the key is over 32 MiB", batch.line[row]);
    key_text_.resize(size == route.key.size() ? start : key_text_.size() - 1);
    ends[row] = key_text_.size();
  }
  key_text_.append(PackedRecord::slack, '\0');
  std::size_t start = 0;
  for (const std::uint8_t row : rows) {
    keys_[row] = std::string_view(key_text_).substr(start, ends[row] - start);
    start = ends[row];
  }
  return keys_;
}

[[gnu::flatten]] void Dealer::send(const RecordBatch& batch, std::uint32_t file, const Route& route,
                                   std::span<const std::uint8_t> rows) {
  const Keys& keys = route.key.size() == 1 ? batch.texts[route.key[0]] : joined_keys(batch, route, rows);
  const std::size_t first_stream = route.streams.stream(route.side, 0);
  const std::size_t partition_mask = route.streams.partitions() - 1;
  for (const std::uint8_t row : rows) {
    // Rows with no key pair with nothing, so they may go anywhere.
    const std::uint64_t hash = keys[row].empty() ? batch.line[row] : hash_key(keys[row]);
    streams_[row] = static_cast<std::uint32_t>(first_stream + (hash & partition_mask));
  }
  for (const std::uint8_t row : rows) partitions_.expect(streams_[row]);

  const auto parts_of = [&, kind_rule = route.kind_rule, compares_fees = route.compares_fees](std::size_t row) {
    return PackedRecord::Parts{.key = keys[row],
                               .file = file,
                               .line = batch.line[row],
                               .kind = kind_under(kind_rule, batch.kind[row], batch.amount[row]),
                               .time = batch.time[row],
                               .values = values_[row],
                               .amount = &batch.amount[row],
                               .fee = compares_fees && batch.has_fee[row] ? &batch.fee[row] : nullptr};
  };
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
    intake.sources[source].has_failed_rows |= sources_[source].has_failed_rows;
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
