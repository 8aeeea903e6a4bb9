#include "swap/settle.h"

#include <fmt/ranges.h>

namespace clearday {

RunTotals::RunTotals(Book& book, const Accounts& accounts, std::optional<std::int64_t> run) : RunTotals(accounts) {
  if (run) for_each_line(book, *run, LineFile::Detail::money_only, [&](const Line& line) { add(line); });
}

void RunTotals::add(const Line& line) {
  positions_ += line.price.is_charge() ? 1U : 0U;
  Sums& sums = sums_[line.account];
  sums = {sums.charged + line.price.amount.minor_units, sums.posted + line.posted.minor_units, true};
  posted_.try_emplace(line.cutoff, size_).first->second[line.account] += line.posted.minor_units;
}

void RunTotals::summarise(SwapRun& into) const {
  into.positions = positions_;
  for (AccountNumber number = 1; std::cmp_less_equal(number, size_); ++number) {
    const Sums& sums = sums_[number];
    if (!sums.has_lines) continue;
    const Currency& currency = accounts_[number].currency;
    into.totals[currency.code] += {sums.charged, currency.scale};
    if (sums.posted != sums.charged) into.accrued[currency.code] += {sums.charged - sums.posted, currency.scale};
  }
}

std::vector<RunTotals::Due> RunTotals::postings() const {
  std::vector<Due> dues;
  for (const auto& [cutoff, sums] : posted_) {
    for (AccountNumber number = 1; std::cmp_less_equal(number, size_); ++number) {
      if (sums[number] != 0) dues.emplace_back(number, cutoff, Money::from_wide(sums[number]));
    }
  }
  return dues;
}

std::vector<RunTotals::Due> RunTotals::charged_beyond(const RunTotals& earlier) const {
  std::vector<Due> dues;
  for (AccountNumber number = 1; std::cmp_less_equal(number, size_); ++number) {
    const Int128 difference = sums_[number].charged - earlier.sums_[number].charged;
    if (difference != 0) dues.emplace_back(number, Instant{}, Money::from_wide(difference));
  }
  return dues;
}

Entry swap_entry(Accounts& accounts, Change* change, const RunTotals::Due& due) {
  const Account& house = accounts.house(change, "swap", AccountType::income, accounts[due.account].currency);
  return {.kind = "swap", .legs = {{due.amount, due.account}, {-due.amount, house.number}}};
}

RunTotals price_unrecorded(Book& book, const Accounts& accounts, Date night, bool may_carry_accruals,
                           const Night::Take& take) {
  Night pricing(book, accounts, plan_run(book.database(), night, may_carry_accruals));
  RunTotals totals(accounts);
  refuse_if_lacking(night, pricing.price([&](std::size_t shard, std::span<const Line> lines) {
    pricing.in_turn([&] {
      for (const Line& line : lines) totals.add(line);
      if (take) take(shard, lines);
    });
  }));
  return totals;
}

void record_settlement(Change& change, Date night, std::optional<std::int64_t> run,
                       std::optional<std::int64_t> correction, std::int64_t first_entry) {
  const std::optional<NightSettlement> before = current_settlement(change.database(), night);
  change.append("swap_settlements", {night, run, before ? before->run : std::nullopt, correction, first_entry,
                                     last_entry(change.database())});
  if (correction) doubt_nights(change, night, night);
}

std::string SwapRun::describe() const {
  const auto listed = [](const std::map<std::string, Decimal>& sums) {
    std::vector<std::string> texts;
    for (const auto& [currency, sum] : sums) texts.push_back(fmt::format("{} {}", to_string(sum), currency));
    return fmt::to_string(fmt::join(texts, ", "));
  };
  constexpr std::array<std::string_view, 4> verbs = {"settled", "already settled", "", "priced, and nothing posted"};
  std::string text = totals.empty() ? "Swap: no position is to be charged for this night."
                                    : fmt::format("Swap: {} {}; clients net {}.", counted(positions, "position"),
                                                  name_among(state, verbs), listed(totals));
  if (state == State::reversed) text = "Swap: this night was reversed. To charge it again, propose to resettle it.";
  if (!accrued.empty()) text += fmt::format(" What has accrued on positions changes by {}.", listed(accrued));
  if (!skipped_nights.empty())
    text += fmt::format(" Never run: {}, from {} on.", counted(skipped_nights.size(), "earlier night"),
                        skipped_nights.front());
  if (differences.count > 0) text += " To be resettled:" + differences.describe();
  return text;
}

}  // namespace clearday
