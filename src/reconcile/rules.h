// When two rows agree, and the order in which the rows under one key are merged.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "formats/records.h"
#include "reconcile/outcome.h"
#include "reconcile/packed_record.h"

namespace clearday {

inline bool labels_differ(Label a, Label b) { return a != b && a != Vocabulary::none && b != Vocabulary::none; }

struct Tolerances {
  Duration time;
  Decimal amount;
  Decimal fee;
};

struct LegRules {
  Tolerances tolerances;
  bool counterparty_lists_failures = true;
  bool splits = false;
  /// A payout that is found by its reference may be booked at any time.
  bool compares_times = true;
  /// By file. A pair from two periods is not plainly equal, so that it is passed on. Empty if there is one period.
  std::span<const std::int32_t> periods;

  /// A field that either row lacks does not differ.
  Differences differences(PackedRecord ours, PackedRecord theirs) const;

  /// A quick test that implies no differences, not even within a tolerance of amount or fee.
  bool are_plainly_equal(PackedRecord a, PackedRecord b) const {
    return a.is_written_as(b) && !further_apart(a.time(), b.time(), tolerances.time) && are_of_one_period(a, b) &&
           !is_failed_attempt(platform, a);
  }

  bool are_of_one_period(PackedRecord a, PackedRecord b) const {
    return periods.empty() || periods[a.file()] == periods[b.file()];
  }

  /// A row that the counterparty is not expected to have.
  bool is_failed_attempt(std::size_t side, PackedRecord record) const {
    return side == platform && record.status() == Vocabulary::failed && !counterparty_lists_failures;
  }
};

inline std::strong_ordering compare_keys(PackedRecord a, PackedRecord b) {
  return std::tuple(a.kind(), a.key()) <=> std::tuple(b.kind(), b.key());
}

class RecordOrder {
 public:
  explicit RecordOrder(const Vocabulary& vocabulary);

  /// By currency, amount, status, time and fee. Across sides, a currency or status that one row lacks is passed over.
  std::strong_ordering compare_values(PackedRecord a, PackedRecord b, bool across_sides) const;

  /// By key, then by values, then by place in the files.
  bool operator()(PackedRecord a, PackedRecord b) const;

 private:
  /// Each label's position in the order of the texts.
  std::vector<std::size_t> currency_ranks_;
  std::vector<std::size_t> status_ranks_;
};

}  // namespace clearday
