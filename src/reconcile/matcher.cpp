#include "reconcile/matcher.h"

#include <atomic>
#include <mutex>

#include "reconcile/merge.h"
#include "reconcile/payouts.h"

namespace clearday {
namespace {

PackedRecord record_of(const SortItem& item) { return PackedRecord(item.bytes.begin()); }

Sorter sorter_by(const RecordOrder& order, const Budget& budget) {
  return {[&order](const SortItem& a, const SortItem& b) { return order(record_of(a), record_of(b)); },
          budget.sorter_bytes, budget.spill_folder};
}

}  // namespace

void match_legs(const MatchingJob& job, std::span<const std::size_t> legs, std::span<LegOutcomes> outcomes,
                const std::function<void()>& after_each_partition) {
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  for (const std::size_t leg : legs) {
    for (std::size_t partition = 0; partition < job.intake.leg_streams[leg].partitions(); ++partition)
      tasks.emplace_back(leg, partition);
  }
  const RecordOrder order(job.vocabulary);
  std::atomic<std::size_t> next_task = 0;
  std::mutex mutex;
  run_workers(job.budget.workers, [&](unsigned worker, const std::stop_token& stop) {
    Matcher matcher(job.intake, order, job.budget);
    std::vector<LegOutcomes> found(outcomes.size());
    for (std::size_t task = next_task++; task < tasks.size() && !stop.stop_requested(); task = next_task++) {
      const auto [leg, partition] = tasks[task];
      Settler settler(leg, job.rules[leg], found[leg], job.sink, worker);
      if (job.spec.legs[leg].match == Match::payouts) {
        match_payouts(job.intake.payout_rows[leg], settler);
      } else {
        matcher.match(job.intake.leg_streams[leg], partition, settler);
      }
      after_each_partition();
    }
    if (legs.back() + 1 == job.spec.legs.size()) job.sink.finish(worker);
    const std::scoped_lock lock(mutex);
    for (const std::size_t leg : legs) outcomes[leg] += found[leg];
  });
}

Matcher::Matcher(const Intake& intake, const RecordOrder& order, const Budget& budget)
    : intake_(intake),
      order_(order),
      join_bytes_(budget.join_bytes),
      loaded_(budget.join_bytes + (2 * PackedRecord::max_key_bytes)),
      deferred_{sorter_by(order, budget), sorter_by(order, budget)} {}

void Matcher::match(const LegStreams& layout, std::size_t partition, Settler& settler) {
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
    match_by_hash(streams, records, settler);
  } else {
    for (const std::size_t side : {platform, counterparty}) {
      for_each_in(streams[side], false, [&](PackedRecord record) { defer(side, record, settler); });
    }
  }
  match_deferred(settler);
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

[[gnu::flatten]] void Matcher::match_by_hash(Sides<std::size_t> streams, std::size_t records, Settler& settler) {
  table_.reset(records);
  for (const std::size_t side : {platform, counterparty}) {
    for_each_in(streams[side], true, [&](PackedRecord record) { table_.add(side, record); });
    table_.flush(side);
  }
  for (const auto& [side, record] : table_.take_repeated()) defer(side, record, settler);

  ByCurrency<Total> equal_pairs;
  const LegRules rules = settler.rules();
  const std::span<const Sides<PackedRecord>> keys = table_.keys();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i + 16 < keys.size()) keys[i + 16][counterparty].prefetch();
    const auto [ours, theirs] = keys[i];
    if (ours && theirs && rules.are_plainly_equal(ours, theirs)) [[likely]] {
      equal_pairs[ours.currency()].add(ours.amount());
    } else {
      settler.settle(keys[i]);
    }
  }
  settler.equal_pairs(equal_pairs);
}

[[gnu::noinline]] void Matcher::defer(std::size_t side, PackedRecord record, Settler& settler) {
  if (record.key().empty()) {
    settler.settle(side == platform ? Sides<PackedRecord>{record, {}} : Sides<PackedRecord>{PackedRecord(), record});
  } else {
    deferred_[side].add({hash_key(record.key())}, {record.bytes()});
  }
}

void Matcher::match_deferred(Settler& settler) {
  if (deferred_[platform].empty() && deferred_[counterparty].empty()) return;
  for (Sorter& sorter : deferred_) sorter.finish();
  Sides<SortedItems> sorted{SortedItems(deferred_[platform]), SortedItems(deferred_[counterparty])};
  merge_sorted(sorted, order_, settler);
  for (Sorter& sorter : deferred_) sorter.clear();
}

}  // namespace clearday
