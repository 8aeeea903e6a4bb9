// How a row can end, and the counts and sums that account for every row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/decimal.h"
#include "formats/labels.h"
#include "reconcile/spec.h"

namespace clearday {

/// What two rows under one key can differ in. The first that differs names the break.
enum class Field : std::uint8_t { currency, amount, status, time, fee };
inline constexpr std::array<std::string_view, 5> field_names = {"currency", "amount", "status", "time", "fee"};

/// One bit for each Field.
using Differences = unsigned;
constexpr Differences bit_of(Field field) { return 1U << static_cast<unsigned>(field); }

enum class Outcome : std::uint8_t {
  // In the order of Field.
  currency_mismatch,
  amount_mismatch,
  status_mismatch,
  time_mismatch,
  fee_mismatch,
  only_platform,
  only_counterparty,
  duplicate,
  /// Only on legs of splits or payouts.
  ambiguous,
  // The rest are not breaks.
  matched,
  failed_attempt,
  // Only on legs of payouts.
  not_paid_out,
  payout_notice,
  /// Only among stored files: the row is a refund that the book instructed.
  refund_settled,
};
inline constexpr std::array<std::string_view, 14> outcome_names = {
    "currency_mismatch", "amount_mismatch",   "status_mismatch", "time_mismatch", "fee_mismatch",
    "only_platform",     "only_counterparty", "duplicate",       "ambiguous",     "matched",
    "failed_attempt",    "not_paid_out",      "payout_notice",   "refund_settled"};

constexpr std::size_t index_of(Outcome outcome) { return static_cast<std::size_t>(outcome); }
constexpr bool is_break(Outcome outcome) { return outcome < Outcome::matched; }
inline constexpr auto break_outcome_names = std::span(outcome_names).first<index_of(Outcome::matched)>();

struct Total {
  std::uint64_t rows = 0;
  Decimal amount;

  void add(const Decimal& row_amount) {
    ++rows;
    amount += row_amount;
  }
  Total& operator+=(const Total& other) {
    rows += other.rows;
    amount += other.amount;
    return *this;
  }
  friend bool operator==(const Total&, const Total&) = default;
};

/// A value for each currency, by its label.
template <class T>
class ByCurrency {
 public:
  T& operator[](Label currency) {
    if (currency >= values_.size()) [[unlikely]] {
      values_.resize(currency + std::size_t{1});
    }
    return values_[currency];
  }
  T at(Label currency) const { return currency < values_.size() ? values_[currency] : T{}; }
  const std::vector<T>& values() const { return values_; }

  ByCurrency& operator+=(const ByCurrency& other) {
    for (std::size_t i = 0; i < other.values_.size(); ++i) (*this)[static_cast<Label>(i)] += other.values_[i];
    return *this;
  }

 private:
  std::vector<T> values_;
};

inline std::uint64_t rows_of(const ByCurrency<Total>& totals) {
  std::uint64_t rows = 0;
  for (const Total& total : totals.values()) rows += total.rows;
  return rows;
}

/// The counterparty's figure less the platform's, over the pairs of one currency.
struct Gap {
  /// Where it is a break, and where a tolerance lets it pass. `rows` counts pairs.
  Total broken;
  Total absorbed;

  Gap& operator+=(const Gap& other) {
    broken += other.broken;
    absorbed += other.absorbed;
    return *this;
  }
};

/// What matching made of one leg's rows.
struct LegOutcomes {
  /// A pair counts once.
  std::array<std::uint64_t, outcome_names.size()> counts{};
  std::array<Sides<ByCurrency<Total>>, outcome_names.size()> totals;
  ByCurrency<Gap> amount_gaps;
  ByCurrency<Gap> fee_gaps;

  /// Over all outcomes. Fails with Code::internal unless that is what went `in`.
  Total proven_total(const Total& in, std::size_t side, Label currency) const {
    Total out;
    for (const Sides<ByCurrency<Total>>& outcome : totals) out += outcome[side].at(currency);
    ensure(in == out, "the rows and amounts that were read equal those that were given an outcome");
    return out;
  }

  LegOutcomes& operator+=(const LegOutcomes& other) {
    for (std::size_t outcome = 0; outcome < counts.size(); ++outcome) {
      counts[outcome] += other.counts[outcome];
      for (const std::size_t side : {platform, counterparty}) totals[outcome][side] += other.totals[outcome][side];
    }
    amount_gaps += other.amount_gaps;
    fee_gaps += other.fee_gaps;
    return *this;
  }
};

}  // namespace clearday
