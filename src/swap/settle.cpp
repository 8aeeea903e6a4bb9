// Posting a night's charges, and checking them afterwards.
#include <fmt/ranges.h>

#include "core/text.h"
#include "swap/night.h"
#include "swap/pricing.h"

namespace clearday {
namespace {

std::string entry_id(Date night, const Account& account) {
  return fmt::format("{}swap:{}:{}", own_entry_prefix, to_string(night), account.id);
}

/// What each account is paid for a night, in the order of their ids.
class NightTotals {
 public:
  explicit NightTotals(const Accounts& accounts) : accounts_(accounts), sums_(accounts.size()) {}

  void add(const Charge& charge, SwapRun& run) {
    sums_[charge.account->number] += charge.amount.minor_units;
    ++run.positions;
    run.totals[charge.account->currency.code] += charge.account->currency.decimal(charge.amount);
  }

  /// One for each account whose charges do not cancel out. `with_house` also holds the house's accounts.
  std::vector<Entry> entries(Date night, Instant cutoff, const Accounts& with_house) const {
    std::vector<Entry> result;
    for (const Account* account : accounts_.sorted_by_id()) {
      const Money amount = Money::from_wide(sums_[account->number]);
      if (amount == Money{}) continue;
      const std::string house_id = house_account_id("swap", account->currency);
      const Account* house = parsed_or_refuse(with_house.find(house_id), "the swap account", house_id, Code::storage);
      // Just before the cut-off, so that it falls in the day that ends there.
      result.push_back({entry_id(night, *account),
                        "swap",
                        cutoff - nanosecond,
                        {{amount, account->number}, {-amount, house->number}}});
    }
    return result;
  }

 private:
  const Accounts& accounts_;
  ByAccount<Int128> sums_;
};

/// Reads a settled night's charges into `run`, and notes where today's positions and rates would give others.
NightTotals review(Book& book, const Accounts& accounts, Date night, Instant cutoff, SwapRun& run) {
  const PricedNight today = price_night(book.database(), accounts, night, cutoff);
  for (const std::string& missing : today.missing)
    run.differences.add("swap of {}: a position that came later needs {}", to_string(night), missing);
  const auto note = [&](const Charge& charge, Money charged, Money priced) {
    if (charged == priced || !today.missing.empty()) return;
    const Currency& currency = charge.account->currency;
    run.differences.add("swap of {}: position {} was settled at {} {}, and what was imported since gives {}",
                        to_string(night), excerpt(charge.position), currency.format(charged), currency.code,
                        currency.format(priced));
  };

  NightTotals totals(accounts);
  auto priced = today.charges.begin();
  for_each_charge(book, accounts, night, [&](const Charge& charge) {
    totals.add(charge, run);
    for (; priced != today.charges.end() && priced->position < charge.position; ++priced)
      note(*priced, {}, priced->amount);
    const bool still_open = priced != today.charges.end() && priced->position == charge.position;
    note(charge, charge.amount, still_open ? (priced++)->amount : Money{});
  });
  for (; priced != today.charges.end(); ++priced) note(*priced, {}, priced->amount);
  return totals;
}

}  // namespace

bool has_positions(Book& book) { return book.database().integer("SELECT min(seq) FROM positions").has_value(); }

std::vector<SwapCalendar> swap_calendars(Database& database) {
  const std::optional<std::int64_t> first = database.integer("SELECT time FROM position_events WHERE seq = 1");
  if (!first) return {};
  return {{LocalDays::cut_at(Zone::named("America/New_York"), 17 * hour, true), before_all_days}};
}

std::string SwapRun::describe() const {
  if (positions == 0) return "Swap: no position is to be charged for this night.";
  std::vector<std::string> sums;
  for (const auto& [currency, total] : totals) sums.push_back(fmt::format("{} {}", to_string(total), currency));
  return fmt::format("Swap: {} {}; clients net {}.{}", counted(positions, "position"),
                     was_settled ? "already settled" : "settled", fmt::join(sums, ", "), differences.describe());
}

SwapRun run_swap(Book& book, Date night) {
  book.refuse_before_start(night);
  Change change = book.change("swap run " + to_string(night));
  Accounts accounts(book);
  SwapRun run;
  if (const std::optional<SettledNight> settled = settled_night(book.database(), night)) {
    run.was_settled = true;
    review(book, accounts, night, settled->cutoff, run);
    return run;
  }

  const Instant cutoff = swap_cutoff(night);
  if (book.now() < cutoff)
    throw Error(Code::not_due, "the swap of {} is not due until its cut-off at {}", to_string(night),
                to_string(cutoff));
  const PricedNight priced = price_night(book.database(), accounts, night, cutoff);
  if (!priced.missing.empty()) {
    throw Error(Code::missing_input, "the swap of {} cannot be charged without:\n  {}", to_string(night),
                fmt::join(priced.missing, "\n  "));
  }
  // A night with nothing to charge stays open, in case its positions are yet to be imported.
  if (priced.charges.empty()) return run;

  for (const Charge& charge : priced.charges)
    accounts.house(change, "swap", AccountType::income, charge.account->currency);
  NightTotals totals(accounts);
  for (const Charge& charge : priced.charges) totals.add(charge, run);
  LedgerWriter ledger(change, accounts, Floors::passed);
  const std::vector<Appended> outcomes = ledger.post(totals.entries(night, cutoff, accounts));
  ensure(std::ranges::all_of(outcomes, &Appended::is_new), "a night that is not settled has no entries");
  ledger.finish();
  record_night(book, change, night, cutoff, priced.charges);
  change.commit();
  return run;
}

void verify_swap(Book& book, const Accounts& accounts, Findings& findings) {
  Database& database = book.database();
  database.query("SELECT day, cutoff FROM swap_nights ORDER BY day", {}, [&](const ResultRow& row) {
    const Date night{static_cast<std::int32_t>(row.integer(0))};
    const Instant cutoff{row.integer(1)};
    SwapRun run{.differences = findings};
    const NightTotals totals = review(book, accounts, night, cutoff, run);
    findings = run.differences;
    for (const Entry& entry : totals.entries(night, cutoff, accounts)) {
      std::string legs;
      encode_legs(entry.legs, legs);
      if (database.integer("SELECT seq FROM entries WHERE id = $1 AND legs = $2", {entry.id, legs})) continue;
      findings.add("entry {} is not the sum of its account's swap charges", excerpt(entry.id));
    }
  });
}

}  // namespace clearday
