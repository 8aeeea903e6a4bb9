#include "reconcile/merge.h"

#include <algorithm>

namespace clearday {
namespace {

/// More parts than this under one key are left to a person.
constexpr std::size_t most_parts = 1000;

/// The rows under one key that found no row to agree with.
class Leftovers {
 public:
  explicit Leftovers(Settler& settler) : settler_(settler), splits_(settler.rules().splits) {}

  void add(std::size_t side, PackedRecord record) {
    if (settler_.rules().is_failed_attempt(side, record)) {
      failed_attempt_.get() ? settler_.alone(side, record, Outcome::failed_attempt)
                            : void(failed_attempt_ = OwnedRecord(record));
    } else if (held_[side].size() < (splits_ ? most_parts : 1)) {
      held_[side].emplace_back(record);
    } else {
      settler_.alone(side, record, splits_ ? Outcome::ambiguous : Outcome::duplicate);
      too_many_ = splits_;
    }
  }

  void settle(bool any_paired) {
    for (const std::size_t side : {platform, counterparty}) set_aside_failed_parts(side);
    // Money may have moved for an attempt that the platform gave up on.
    if (failed_attempt_.get() && held_[platform].empty() && !held_[counterparty].empty()) {
      held_[platform].push_back(failed_attempt_);
    } else if (failed_attempt_.get()) {
      settler_.alone(platform, failed_attempt_.get(), Outcome::failed_attempt);
    }

    const auto [fewer, more] = std::minmax({held_[platform].size(), held_[counterparty].size()});
    if (too_many_ || fewer > 1 || (fewer == 1 && more > 1 && !has_one_currency_on_each_side())) {
      settle_each(Outcome::ambiguous, 0);
    } else if (fewer == 1 && more > 1) {
      settle_split();
    } else if (fewer == 1 || !any_paired) {
      settler_.settle({first(platform), first(counterparty)});
      settle_each(Outcome::duplicate, 1);
    } else {
      settle_each(Outcome::duplicate, 0);
    }
  }

 private:
  PackedRecord first(std::size_t side) const {
    return held_[side].empty() ? PackedRecord() : held_[side].front().get();
  }

  void settle_each(Outcome outcome, std::size_t from) {
    for (const std::size_t side : {platform, counterparty}) {
      for (std::size_t i = from; i < held_[side].size(); ++i) settler_.alone(side, held_[side][i].get(), outcome);
    }
  }

  /// A capture that failed, beside others that did not, is no part of their sum.
  void set_aside_failed_parts(std::size_t side) {
    const auto has_failed = [](const OwnedRecord& part) { return part.get().status() == Vocabulary::failed; };
    if (std::ranges::all_of(held_[side], has_failed)) return;
    for (const OwnedRecord& part : held_[side]) {
      if (has_failed(part)) settler_.alone(side, part.get(), Outcome::failed_attempt);
    }
    std::erase_if(held_[side], has_failed);
  }

  /// They are sorted by currency first.
  bool has_one_currency_on_each_side() const {
    return std::ranges::all_of(
        held_, [](const auto& side) { return side.front().get().currency() == side.back().get().currency(); });
  }

  /// One row against the sum of its parts. The part nearest to it in time speaks for them, unless one has another
  /// status.
  void settle_split() {
    const std::size_t many = held_[platform].size() > 1 ? platform : counterparty;
    const PackedRecord whole = first(1 - many);
    Decimal amount;
    std::optional<Decimal> fee = Decimal{};
    for (const OwnedRecord& part : held_[many]) {
      amount += part.get().amount();
      fee = fee && part.get().has_fee() ? std::optional(*fee + part.get().fee()) : std::nullopt;
    }
    const PackedRecord speaker =
        std::ranges::min_element(held_[many], {}, [&](const OwnedRecord& part) {
          const Int128 distance = Int128{part.get().time().ns} - whole.time().ns;
          return std::pair(!labels_differ(part.get().status(), whole.status()), distance < 0 ? -distance : distance);
        })->get();
    const OwnedRecord sum({.key = speaker.key(),
                           .file = speaker.file(),
                           .line = speaker.line(),
                           .kind = speaker.kind(),
                           .time = speaker.time(),
                           .values = {amount, speaker.currency(), speaker.status()},
                           .amount = &amount,
                           .fee = fee ? &*fee : nullptr});
    Sides<PackedRecord> records{whole, whole};
    records[many] = sum.get();
    settler_.pair(records, {held_[platform].size(), held_[counterparty].size()}, held_[many]);
  }

  Settler& settler_;
  bool splits_;
  Sides<std::vector<OwnedRecord>> held_;
  OwnedRecord failed_attempt_;
  bool too_many_ = false;
};

PackedRecord front_of(const SortedItems& items) {
  return items.empty() ? PackedRecord() : PackedRecord(items.front().bytes.begin());
}

PackedRecord first_of_either(const Sides<SortedItems>& sorted) {
  const auto& [ours, theirs] = sorted;
  if (ours.empty() || theirs.empty()) return front_of(ours.empty() ? theirs : ours);
  const std::strong_ordering by_rank = ours.front().rank <=> theirs.front().rank;
  return front_of(std::is_lt(std::is_eq(by_rank) ? compare_keys(front_of(ours), front_of(theirs)) : by_rank) ? ours
                                                                                                             : theirs);
}

void merge_one_key(Sides<SortedItems>& sorted, const RecordOrder& order, Settler& settler) {
  const OwnedRecord key(first_of_either(sorted));
  const auto next = [&](std::size_t side) {
    const PackedRecord record = front_of(sorted[side]);
    return record && record.has_key_of(key.get()) ? record : PackedRecord();
  };

  Leftovers leftovers(settler);
  bool any_paired = false;
  while (true) {
    const Sides<PackedRecord> records{next(platform), next(counterparty)};
    const auto [ours, theirs] = records;
    if (!ours && !theirs) break;
    if (ours && theirs && settler.rules().differences(ours, theirs) == 0) {
      settler.pair(records);
      any_paired = true;
      for (SortedItems& items : sorted) items.pop();
      continue;
    }
    const bool ours_is_behind =
        ours &&
        (!theirs || (theirs.status() == Vocabulary::none && settler.rules().is_failed_attempt(platform, ours)) ||
         std::is_lt(order.compare_values(ours, theirs, true)));
    const std::size_t side = ours_is_behind ? platform : counterparty;
    leftovers.add(side, records[side]);
    sorted[side].pop();
  }
  leftovers.settle(any_paired);
}

}  // namespace

void merge_sorted(Sides<SortedItems>& sorted, const RecordOrder& order, Settler& settler) {
  while (!sorted[platform].empty() || !sorted[counterparty].empty()) merge_one_key(sorted, order, settler);
}

}  // namespace clearday
