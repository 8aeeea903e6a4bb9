// What a leg of payouts keeps of its files: a sum for each of the provider's batches, and the bank's lines.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/records.h"
#include "reconcile/outcome.h"

namespace clearday {

/// Rows of one currency that count as one movement.
struct RowGroup {
  Total total;
  /// The first of them, by file and line.
  std::pair<std::uint32_t, std::uint32_t> place{std::numeric_limits<std::uint32_t>::max(), 0};
  /// The latest.
  Instant time = no_time;

  RowGroup& operator+=(const RowGroup& other) {
    total += other.total;
    place = std::min(place, other.place);
    time = std::max(time, other.time);
    return *this;
  }
};

struct PayoutBatch {
  /// Net of fees.
  RowGroup rows;
  /// The provider's own rows for the payout, as the amount paid out.
  RowGroup notices;
  std::set<std::string, std::less<>> references;
};

/// A bank's line, or a provider's payout row that is in no batch.
struct Transfer {
  RowGroup row;
  Label currency = Vocabulary::none;
  std::string reference;
};

struct PayoutRows {
  /// By currency and id. Rows with no id have not been paid out.
  ByCurrency<std::map<std::string, PayoutBatch, std::less<>>> batches;
  std::vector<Transfer> lone_payouts;
  std::vector<Transfer> bank_lines;

  void add_provider_row(std::string_view batch, std::string_view reference, Kind kind, Label currency,
                        const RowGroup& row);
  void take(PayoutRows&& other);
};

/// Leaves out the file's number, which differs from run to run. This is a stored format.
std::string pack_payouts(const PayoutRows& rows, const Vocabulary& vocabulary);
PayoutRows unpack_payouts(std::string_view bytes, std::uint32_t file, Vocabulary& vocabulary);

}  // namespace clearday
