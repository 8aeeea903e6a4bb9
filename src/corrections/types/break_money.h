// What a refund and a write-off share: they move money for open breaks, and are bound to the rows beneath them.
#pragma once

#include "corrections/type.h"
#include "daily/breaks.h"
#include "daily/state.h"

namespace clearday {

inline constexpr std::size_t most_breaks_per_correction = 1000;

std::vector<CorrectionParameter> break_parameters(std::string_view amount_help, std::string_view account_help);
std::vector<std::int64_t> breaks_named_by(const Correction& correction);

/// What of a break's difference is to be dealt with.
struct BreakSum {
  std::string currency;
  /// Above zero where the platform holds money that it should not.
  Decimal surplus;
};

/// Refuses a break that is not open, or whose difference is not one amount that the book could post.
BreakSum sum_of(const Book& book, const Break& one, const RunLeg& leg);

class BreakPlan {
 public:
  /// Refuses if a file has changed the rows of any of them since the last run.
  explicit BreakPlan(Plan& plan);

  const std::vector<Break>& breaks() const { return breaks_; }
  const RunLeg& leg_of(const Break& one) const { return run_.leg(one.item.leg); }

  /// All that is left of it, or the part that --amount gives.
  BreakSum sum_for(const Break& one) const;

  /// The source's own account in that currency, or else one of the house.
  const Account& clearing_account(const std::string& source, const std::string& currency) const;
  /// That of --account, or else the house's for this purpose.
  const Account& other_account(std::string_view purpose, const std::string& currency) const;

  /// Posts `amount` to `credited` from `debited`, and leaves the break in `state` if nothing of it remains.
  void move(const Break& one, const BreakSum& sum, const Account& debited, const Account& credited, std::string kind,
            BreakState state, const std::string& effect);

 private:
  Plan& plan_;
  DailyRun run_;
  Spec spec_;
  std::vector<Break> breaks_;
};

void note_proposal(Change& change, const Correction& correction);
/// Gives each break back what the correction had moved.
void take_back_from_breaks(Plan& plan, Change& change, const Correction& original);

}  // namespace clearday
