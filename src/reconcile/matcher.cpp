#include "reconcile/matcher.h"

#include <bit>

namespace clearday {
namespace {

PackedRecord record_of(const SortItem& item) { return PackedRecord(item.bytes.begin()); }

Sorter sorter_by(const RecordOrder& order, const Budget& budget) {
  return {[&order](const SortItem& a, const SortItem& b) { return order(record_of(a), record_of(b)); },
          budget.sorter_bytes, budget.spill_folder};
}

/// Keeps a record while its sorter moves on.
class HeldRecord {
 public:
  bool hold_if_first(PackedRecord record) {
    if (!bytes_.empty()) return false;
    bytes_ = record.bytes();
    return true;
  }
  PackedRecord get() const { return bytes_.empty() ? PackedRecord() : PackedRecord(bytes_.data()); }

 private:
  std::string bytes_;
};

void add_gap(Gap& gap, const Decimal& ours, const Decimal& theirs, bool broken) {
  if (ours != theirs) (broken ? gap.broken : gap.absorbed).add(theirs - ours);
}

}  // namespace

Matcher::Matcher(const Intake& intake, std::span<const LegRules> rules, const RecordOrder& order, const Budget& budget,
                 Breaks& breaks, unsigned worker)
    : intake_(intake),
      rules_(rules),
      order_(order),
      breaks_(breaks),
      worker_(worker),
      join_bytes_(budget.join_bytes),
      outcomes_(rules.size()),
      loaded_(budget.join_bytes + (2 * PackedRecord::max_key_bytes)),
      deferred_{sorter_by(order, budget), sorter_by(order, budget)} {}

void Matcher::match(std::size_t leg, std::size_t partition) {
  leg_ = leg;
  const LegStreams& layout = intake_.leg_streams[leg];
  const Sides<std::size_t> streams{layout.stream(platform, partition), layout.stream(counterparty, partition)};
  std::size_t records = 0;
  std::size_t spilled_bytes = 0;
  for (const Partitions& partitions : intake_.partitions) {
    for (const std::size_t stream : streams) {
      records += partitions.stream(stream).records;
      for (const Partitions::Extent extent : partitions.stream(stream).spilled) spilled_bytes += extent.size;
    }
  }

  loaded_bytes_ = 0;
  if (spilled_bytes + (records * KeyTable::bytes_per_record) <= join_bytes_ && records <= KeyTable::most_records) {
    match_by_hash(streams, records);
  } else {
    for (const std::size_t side : {platform, counterparty}) {
      for_each_in(streams[side], false, [&](PackedRecord record) { defer(side, record); });
    }
  }
  match_deferred();
}

template <class Visit>
void Matcher::for_each_in(std::size_t stream, bool keep_loaded, Visit visit) {
  for (const Partitions& partitions : intake_.partitions) {
    const std::vector<std::string_view>& chunks = partitions.stream(stream).chunks;
    for (std::size_t i = 0; i < chunks.size(); ++i) {
      // Chunks lie all over memory, so the next is fetched while this one is read.
      const std::ptrdiff_t to_next = i + 1 < chunks.size() ? chunks[i + 1].begin() - chunks[i].begin() : 0;
      for_each_record(chunks[i], [&](PackedRecord record) {
        __builtin_prefetch(record.bytes().begin() + to_next, 0, 2);
        visit(record);
      });
    }
    for (const Partitions::Extent extent : partitions.stream(stream).spilled) {
      for_each_record(partitions.read(extent, loaded_.bytes().data() + loaded_bytes_), visit);
      if (keep_loaded) loaded_bytes_ += extent.size;
    }
  }
}

[[gnu::flatten]] void Matcher::match_by_hash(Sides<std::size_t> streams, std::size_t records) {
  table_.reset(records, intake_.hash_seed);
  for (const std::size_t side : {platform, counterparty}) {
    for_each_in(streams[side], true, [&](PackedRecord record) { table_.add(side, record); });
    table_.flush(side);
  }
  for (const auto& [side, record] : table_.take_repeated()) defer(side, record);

  // Most pairs have the same amount on both sides, so one sum serves both.
  ByCurrency<Total> equal_pairs;
  const LegRules rules = rules_[leg_];
  const std::span<const Sides<PackedRecord>> keys = table_.keys();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i + 16 < keys.size()) keys[i + 16][counterparty].prefetch();
    const auto [ours, theirs] = keys[i];
    if (ours && theirs && rules.are_plainly_equal(ours, theirs)) [[likely]] {
      equal_pairs[ours.currency()].add(ours.amount());
    } else {
      settle(keys[i]);
    }
  }
  outcomes_[leg_].counts[index_of(Outcome::matched)] += rows_of(equal_pairs);
  for (ByCurrency<Total>& side : outcomes_[leg_].totals[index_of(Outcome::matched)]) side += equal_pairs;
}

[[gnu::noinline]] void Matcher::defer(std::size_t side, PackedRecord record) {
  if (record.key().empty()) {
    settle(side == platform ? Sides<PackedRecord>{record, {}} : Sides<PackedRecord>{PackedRecord(), record});
  } else {
    deferred_[side].add({hash_key(record.key(), intake_.hash_seed)}, {record.bytes()});
  }
}

void Matcher::match_deferred() {
  if (deferred_[platform].empty() && deferred_[counterparty].empty()) return;
  for (Sorter& sorter : deferred_) sorter.finish();
  Sides<SortedItems> sorted{SortedItems(deferred_[platform]), SortedItems(deferred_[counterparty])};
  while (!sorted[platform].empty() || !sorted[counterparty].empty()) merge_one_key(sorted);
  for (Sorter& sorter : deferred_) sorter.clear();
}

void Matcher::merge_one_key(Sides<SortedItems>& sorted) {
  const auto front = [&](std::size_t side) {
    return sorted[side].empty() ? PackedRecord() : record_of(sorted[side].front());
  };
  const auto rank = [&](std::size_t side) { return sorted[side].front().rank; };
  const auto comes_first = [&] {
    return rank(platform) != rank(counterparty) ? rank(platform) < rank(counterparty)
                                                : std::is_lt(compare_keys(front(platform), front(counterparty)));
  };
  const bool ours_first = front(platform) && (!front(counterparty) || comes_first());
  HeldRecord key;
  key.hold_if_first(front(ours_first ? platform : counterparty));
  const auto next = [&](std::size_t side) {
    return front(side) && front(side).has_key_of(key.get()) ? front(side) : PackedRecord();
  };

  const LegRules& rules = rules_[leg_];
  Sides<HeldRecord> leftovers;
  HeldRecord failed_attempt;
  bool any_paired = false;
  for (Sides<PackedRecord> records;
       records = {next(platform), next(counterparty)}, records[platform] || records[counterparty];) {
    const auto [ours, theirs] = records;
    if (ours && theirs && rules.differences(ours, theirs) == 0) {
      settle_pair(records);
      any_paired = true;
      for (SortedItems& items : sorted) items.pop();
      continue;
    }
    const std::size_t side =
        ours && (!theirs || std::is_lt(order_.compare_values(ours, theirs, true))) ? platform : counterparty;
    const bool failed = rules.is_failed_attempt(side, records[side]);
    if (!(failed ? failed_attempt : leftovers[side]).hold_if_first(records[side])) {
      settle_alone(side, records[side], failed ? Outcome::failed_attempt : Outcome::duplicate);
    }
    sorted[side].pop();
  }

  Sides<PackedRecord> left{leftovers[platform].get(), leftovers[counterparty].get()};
  if (failed_attempt.get() && !left[platform] && left[counterparty]) {
    left[platform] = failed_attempt.get();
  } else if (failed_attempt.get()) {
    settle_alone(platform, failed_attempt.get(), Outcome::failed_attempt);
  }
  if (!any_paired || (left[platform] && left[counterparty])) {
    settle(left);
    return;
  }
  for (const std::size_t side : {platform, counterparty}) {
    if (left[side]) settle_alone(side, left[side], Outcome::duplicate);
  }
}

[[gnu::noinline]] void Matcher::settle(Sides<PackedRecord> records) {
  const auto [ours, theirs] = records;
  if (ours && theirs) [[likely]] {
    settle_pair(records);
  } else if (ours) {
    settle_alone(platform, ours,
                 rules_[leg_].is_failed_attempt(platform, ours) ? Outcome::failed_attempt : Outcome::only_platform);
  } else if (theirs) {
    settle_alone(counterparty, theirs, Outcome::only_counterparty);
  }
}

void Matcher::settle_pair(Sides<PackedRecord> records) {
  const auto [ours, theirs] = records;
  const LegRules& rules = rules_[leg_];
  const Differences found = rules.differences(ours, theirs);
  const Outcome outcome = found == 0 ? Outcome::matched : static_cast<Outcome>(std::countr_zero(found));
  LegOutcomes& outcomes = outcomes_[leg_];
  ++outcomes.counts[index_of(outcome)];
  outcomes.totals[index_of(outcome)][platform][ours.currency()].add(ours.amount());
  outcomes.totals[index_of(outcome)][counterparty][theirs.currency()].add(theirs.amount());
  total_gaps(records, found);
  if (found != 0) breaks_.add(worker_, {leg_, outcome, found, records});
}

void Matcher::total_gaps(Sides<PackedRecord> records, Differences found) {
  if ((found & bit_of(Field::currency)) != 0) return;
  const auto [ours, theirs] = records;
  const Label currency = std::max(ours.currency(), theirs.currency());
  add_gap(outcomes_[leg_].amount_gaps[currency], ours.amount(), theirs.amount(), (found & bit_of(Field::amount)) != 0);
  if (ours.has_fee() && theirs.has_fee()) {
    add_gap(outcomes_[leg_].fee_gaps[currency], ours.fee(), theirs.fee(), (found & bit_of(Field::fee)) != 0);
  }
}

void Matcher::settle_alone(std::size_t side, PackedRecord record, Outcome outcome) {
  ++outcomes_[leg_].counts[index_of(outcome)];
  outcomes_[leg_].totals[index_of(outcome)][side][record.currency()].add(record.amount());
  if (!is_break(outcome)) return;
  Break found{leg_, outcome};
  found.records[side] = record;
  breaks_.add(worker_, found);
}

}  // namespace clearday
