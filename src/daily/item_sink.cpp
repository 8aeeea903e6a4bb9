#include "daily/item_sink.h"

namespace clearday {

ItemSink::ItemSink(const Basis& basis, const Budget& budget, Rematch& result)
    : basis_(basis), result_(result), scratch_(budget.workers) {
  for (unsigned worker = 0; worker < budget.workers; ++worker)
    result.items.emplace_back(by_bytes, budget.sorter_bytes, budget.spill_folder);
}

bool ItemSink::is_only_counted(const Verdict& found) const {
  const LegRules& rules = basis_.rules[found.leg];
  if (basis_.spec.legs[found.leg].match == Match::payouts) return false;
  const auto [ours, theirs] = found.records;
  const bool is_failed_attempt = ours && rules.is_failed_attempt(platform, ours);
  if (found.outcome == Outcome::failed_attempt) return is_failed_attempt;
  return found.outcome == Outcome::matched && found.parts.empty() && !is_failed_attempt &&
         ours.amount() == theirs.amount() && standing_of(ours.status()) == standing_of(theirs.status()) &&
         rules.are_of_one_period(ours, theirs);
}

ItemRow ItemSink::row_of(std::size_t side, PackedRecord record, std::uint64_t rows) const {
  const StoredFile& file = *basis_.live[record.file()];
  return {side,
          file.id,
          record.line(),
          file.day,
          static_cast<std::int64_t>(rows),
          basis_.vocabulary.currencies.texts()[record.currency()],
          record.amount(),
          basis_.vocabulary.statuses.texts()[record.status()],
          record.time(),
          record.has_fee() ? std::optional(record.fee()) : std::nullopt};
}

void ItemSink::add(unsigned worker, const Verdict& found) {
  if (is_only_counted(found)) return;
  Item& item = scratch_[worker].item;
  item.leg = basis_.spec.legs[found.leg].name;
  item.key = found.any_record().key();
  item.type = found.any_record().kind();
  item.outcome = found.outcome;
  item.differences = found.differences;
  item.refund = found.outcome == Outcome::refund_settled ? settling_refund : 0;
  item.rows.clear();
  for (const std::size_t side : {platform, counterparty}) {
    if (!found.parts.empty() && found.rows[side] > 1) {
      for (const OwnedRecord& part : found.parts) item.rows.push_back(row_of(side, part.get(), 1));
    } else if (found.records[side]) {
      item.rows.push_back(row_of(side, found.records[side], found.rows[side]));
    }
  }
  if (basis_.unpaired.empty() || !basis_.unpaired.contains(item.content())) {
    keep(worker, found.leg, item);
    return;
  }
  for (const ItemRow& row : item.rows) {
    keep(worker, found.leg,
         {.leg = item.leg,
          .key = item.key,
          .type = item.type,
          .outcome = row.side == platform ? Outcome::only_platform : Outcome::only_counterparty,
          .is_unpaired = true,
          .rows = {row}});
  }
}

void ItemSink::keep(unsigned worker, std::size_t leg, const Item& item) {
  if (basis_.spec.legs[leg].match == Match::payouts) {
    const std::scoped_lock lock(mutex_);
    result_.payout_items.push_back(item);
    return;
  }
  std::string& packed = scratch_[worker].packed;
  packed.clear();
  pack_item(packed, item);
  result_.items[worker].add(item_rank(item.identity(), ItemAge::fresh), {packed});
}

}  // namespace clearday
