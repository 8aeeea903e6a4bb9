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

struct LegRules {
  Tolerances tolerances;
  bool counterparty_lists_failures = true;

  /// A field that either row lacks does not differ.
  Differences differences(PackedRecord a, PackedRecord b) const {
    Differences found = 0;
    if (labels_differ(a.currency(), b.currency())) found |= bit_of(Field::currency);
    if (numbers_differ(a.amount(), b.amount(), tolerances.amount)) found |= bit_of(Field::amount);
    if (labels_differ(a.status(), b.status())) found |= bit_of(Field::status);
    if (further_apart(a.time(), b.time(), tolerances.time) && a.time() != no_time && b.time() != no_time) {
      found |= bit_of(Field::time);
    }
    if (a.has_fee() && b.has_fee() && numbers_differ(a.fee(), b.fee(), tolerances.fee)) found |= bit_of(Field::fee);
    return found;
  }

  /// A row that the counterparty is not expected to have.
  bool is_failed_attempt(std::size_t side, PackedRecord record) const {
    return side == platform && record.status() == Vocabulary::failed && !counterparty_lists_failures;
  }

 private:
  static bool numbers_differ(const Decimal& a, const Decimal& b, const Decimal& tolerance) {
    return a != b && (tolerance.units == 0 || abs(a - b) > tolerance);
  }
};

/// Keys are compared in full. The hash only makes unequal ones quick to tell apart.
inline std::strong_ordering compare_keys(PackedRecord a, PackedRecord b) {
  return std::tuple(a.hash(), a.kind(), a.key()) <=> std::tuple(b.hash(), b.kind(), b.key());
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
