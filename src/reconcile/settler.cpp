#include "reconcile/settler.h"

#include <bit>

namespace clearday {
namespace {

void add_gap(Gap& gap, const Decimal& ours, const Decimal& theirs, bool broken) {
  if (ours != theirs) (broken ? gap.broken : gap.absorbed).add(theirs - ours);
}

}  // namespace

void Settler::settle(Sides<PackedRecord> records) {
  const auto [ours, theirs] = records;
  if (ours && theirs) {
    pair(records);
  } else if (ours) {
    alone(platform, ours, rules_.is_failed_attempt(platform, ours) ? Outcome::failed_attempt : Outcome::only_platform);
  } else if (theirs) {
    alone(counterparty, theirs, Outcome::only_counterparty);
  }
}

void Settler::pair(Sides<PackedRecord> records, Sides<std::uint64_t> rows, std::span<const OwnedRecord> parts) {
  const Differences found = rules_.differences(records[platform], records[counterparty]);
  const Outcome outcome = found == 0 ? Outcome::matched : static_cast<Outcome>(std::countr_zero(found));
  ++outcomes_.counts[index_of(outcome)];
  for (const std::size_t side : {platform, counterparty}) {
    outcomes_.totals[index_of(outcome)][side][records[side].currency()] += {rows[side], records[side].amount()};
  }
  total_gaps(records, found);
  sink_.add(worker_, {leg_, outcome, found, records, rows, parts});
}

void Settler::total_gaps(Sides<PackedRecord> records, Differences found) {
  if ((found & bit_of(Field::currency)) != 0) return;
  const auto [ours, theirs] = records;
  const Label currency = std::max(ours.currency(), theirs.currency());
  add_gap(outcomes_.amount_gaps[currency], ours.amount(), theirs.amount(), (found & bit_of(Field::amount)) != 0);
  if (ours.has_fee() && theirs.has_fee())
    add_gap(outcomes_.fee_gaps[currency], ours.fee(), theirs.fee(), (found & bit_of(Field::fee)) != 0);
}

void Settler::alone(std::size_t side, PackedRecord record, Outcome outcome, std::uint64_t rows) {
  ++outcomes_.counts[index_of(outcome)];
  outcomes_.totals[index_of(outcome)][side][record.currency()] += {rows, record.amount()};
  Verdict found{leg_, outcome};
  found.records[side] = record;
  found.rows[side] = rows;
  sink_.add(worker_, found);
}

void Settler::equal_pairs(const ByCurrency<Total>& totals) {
  outcomes_.counts[index_of(Outcome::matched)] += rows_of(totals);
  for (ByCurrency<Total>& side : outcomes_.totals[index_of(Outcome::matched)]) side += totals;
}

}  // namespace clearday
