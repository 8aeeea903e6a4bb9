#include <ranges>

#include "daily/refunds.h"

namespace clearday {
namespace {

bool has_key(const FoundRecord& record, std::string_view key) {
  return !key.empty() && std::ranges::contains(record.keys, key);
}

/// Each source lists the same refunds, or some of them.
std::multiset<Instant> times_of_refunds(std::span<const FoundRecord* const> rows, const Decimal& amount) {
  std::map<std::string_view, std::multiset<Instant>> by_source;
  std::multiset<Instant> times;
  for (const FoundRecord* row : rows) {
    if (row->amount != -amount || row->type() != Kind::refund || standing_of(row->status) == Standing::failed) continue;
    std::multiset<Instant>& own = by_source[row->file->source];
    own.insert(row->time);
    if (own.count(row->time) > times.count(row->time)) times.insert(row->time);
  }
  return times;
}

}  // namespace

RefundPlanner::RefundPlanner(Book& book, std::span<const Break> breaks)
    : book_(book),
      spec_(book_spec(book.database())),
      files_(book.database()),
      deliveries_(book, spec_, files_),
      records_(book.files(), files_.live(), keys_of(breaks)) {
  for (Refund& refund : read_refunds(book.database())) {
    if (!refund.is_undone) refunds_.emplace(std::pair(refund.source, refund.payment), std::move(refund));
  }
}

std::string_view RefundPlanner::key_at_provider(const FoundRecord& record) const {
  for (const Leg& leg : spec_.legs) {
    const LegSide& side = leg.sides[counterparty];
    if (leg.match != Match::payouts && side.source == record.file->source &&
        spec_.sources[spec_.source_index(side.source)].role == SourceRole::provider)
      return record.key(side.key);
  }
  return {};
}

/// An order may have been paid twice. The payment that is meant is the one nearest to the break's own rows.
const FoundRecord& RefundPlanner::payment_of(const Break& one, const Records& related) const {
  const auto is_in_break = [&](const FoundRecord& record) {
    return std::ranges::any_of(
        one.item.rows, [&](const ItemRow& row) { return row.file == record.file->id && row.line == record.line; });
  };
  std::map<int, std::map<std::pair<std::string_view, std::string_view>, const FoundRecord*>> by_distance;
  for (const FoundRecord* record : related) {
    const std::string_view key = key_at_provider(*record);
    if (key.empty() || record->amount.units <= 0 || standing_of(record->status) != Standing::paid ||
        record->currency != one.currency())
      continue;
    const bool is_named = std::ranges::any_of(
        related, [&](const FoundRecord* other) { return is_in_break(*other) && has_key(*other, key); });
    if (is_named) by_distance[is_in_break(*record) ? 0 : 1].emplace(std::pair(record->file->source, key), record);
  }
  if (by_distance.empty())
    throw Error(Code::stale, "break {}: no provider's file shows its payment as paid, so there is nothing to refund",
                one.id);
  if (by_distance.begin()->second.size() > 1)
    throw Error(Code::stale, "break {} leads to several payments; refund from the break of the one that is meant",
                one.id);
  return *by_distance.begin()->second.begin()->second;
}

/// A row that the provider repeats counts once.
Decimal RefundPlanner::paid_for(const Refund& refund, const Records& rows) const {
  const bool may_be_split = std::ranges::any_of(spec_.legs, [&](const Leg& leg) {
    return leg.match == Match::splits && leg.sides[counterparty].source == refund.source;
  });
  std::map<std::pair<Instant, Decimal>, std::int64_t> first_files;
  Decimal paid;
  for (const FoundRecord* row : rows) {
    if (row->file->source != refund.source || !has_key(*row, refund.payment) || row->amount.units <= 0 ||
        row->currency != refund.currency || standing_of(row->status) != Standing::paid)
      continue;
    if (!may_be_split) return row->amount;
    if (first_files.try_emplace({row->time, row->amount}, row->file->id).first->second == row->file->id)
      paid += row->amount;
  }
  return paid;
}

bool RefundPlanner::still_covers(const Break& one, const Refund& refund) const {
  const Records related = records_.of(one.item.key);
  return refunded_so_far(refund, related) <= paid_for(refund, related);
}

Decimal RefundPlanner::refunded_so_far(const Refund& refund, const Records& rows) const {
  std::vector<const Refund*> ours;
  Decimal by_us;
  const auto [first, end] = refunds_.equal_range({refund.source, refund.payment});
  for (const Refund& other : std::ranges::subrange(first, end) | std::views::values) {
    ours.push_back(&other);
    by_us += other.amount;
  }
  // Each source lists the same refunds, or some of them.
  std::map<std::string_view, std::pair<ReturnFinder, Decimal>> by_source;
  Decimal by_others;
  for (const FoundRecord* row : rows) {
    if (row->amount.units >= 0 || row->type() > Kind::chargeback || standing_of(row->status) == Standing::failed)
      continue;
    auto& [returns, sum] = by_source.try_emplace(row->file->source, ReturnFinder(ours), Decimal{}).first->second;
    if (returns.take({row->file->id, row->type(), row->currency, row->amount, standing_of(row->status), row->time}) ==
        nullptr)
      by_others = std::max(by_others, sum += -row->amount);
  }
  return by_us + by_others;
}

const Refund& RefundPlanner::plan(const Break& one, const Decimal& amount) {
  if (amount.units <= 0 || !one.is_live || one.item.outcome == Outcome::fee_mismatch || one.item.type == Kind::payout)
    throw Error(Code::bad_usage, "break {} does not show that a customer paid too much, so there is nothing to refund",
                one.id);
  const Records related = records_.of(one.item.key);
  const FoundRecord& payment = payment_of(one, related);
  Refund refund{.break_id = one.id,
                .source = payment.file->source,
                .payment = std::string(key_at_provider(payment)),
                .currency = one.currency(),
                .amount = amount,
                .earlier = times_of_refunds(related, amount)};
  if (one.item.outcome == Outcome::duplicate && files_[one.item.rows.front().file].source == refund.source)
    throw Error(Code::bad_usage, "break {} is a row that {} lists twice, and not a second payment; explain it", one.id,
                refund.source);

  for (const std::string& source : {leg_named(spec_, one.item.leg).sides[platform].source,
                                    leg_named(spec_, one.item.leg).sides[counterparty].source, refund.source}) {
    if (deliveries_.arrival(spec_.source_index(source), one.item.day(), book_.now()) == Arrival::missing)
      throw Error(Code::stale, "break {}: the file of {} for {} is missing; nothing is refunded until it has come",
                  one.id, source, to_string(one.item.day()));
  }

  for (const FoundRecord* row : related) {
    if (!has_key(*row, refund.payment)) continue;
    for (const Leg& leg : spec_.legs) {
      for (const LegSide& side : leg.sides) {
        if (leg.match != Match::payouts && side.source == row->file->source && !row->key(side.key).empty())
          refund.keys.emplace(leg.name, row->key(side.key));
      }
    }
  }
  const Decimal paid = paid_for(refund, related);
  const Decimal before = refunded_so_far(refund, related);
  if (before + amount > paid)
    throw Error(
        Code::stale, "break {}: payment {} was of {} {}, and {} of it is refunded already, so {} more would exceed it",
        one.id, excerpt(refund.payment), to_string(paid), refund.currency, to_string(before), to_string(amount));
  return refunds_.emplace(std::pair(refund.source, refund.payment), refund)->second;
}

}  // namespace clearday
