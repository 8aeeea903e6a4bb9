#include "ledger/replay.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace clearday {
namespace {

/// About 1 GiB.
constexpr std::int64_t most_totals = 16'000'000;

std::uint64_t hash_of(const Posting& posting) {
  const std::array words = {posting.entry, posting.booked.ns, posting.amount.minor_units};
  return XXH3_64bits(words.data(), sizeof words);
}

}  // namespace

Replay::Replay(Database& database, const Accounts& accounts, AccountSet followed, Findings& findings)
    : database_(database),
      accounts_(accounts),
      followed_(std::move(followed)),
      findings_(findings),
      days_(accounts),
      history_(accounts.size()) {}

std::vector<AccountSet> Replay::parts(Database& database, const Accounts& accounts) {
  const std::int64_t count = 1 + (database.integer("SELECT count(*) FROM rollups").value_or(0) / most_totals);
  std::vector<AccountSet> sets(static_cast<std::size_t>(count), AccountSet(accounts));
  for (const Account& account : accounts) sets[static_cast<std::size_t>(account.number % count)].add(account.number);
  return sets;
}

void Replay::advance_through(std::int64_t entry) {
  if (entry <= last_entry_) return;
  for_each_entry(database_, std::exchange(last_entry_, entry) + 1, entry, [&](const StoredEntry& next) { take(next); });
}

Replay::Total& Replay::total_of(AccountNumber account, Date day, std::string_view kind) {
  const std::pair key(day, static_cast<std::uint32_t>(position_or_add(kinds_, kind)));
  const auto key_of = [](const Total& total) { return std::pair(total.day, total.kind); };
  std::vector<Total>& totals = history_[account].totals;
  if (!totals.empty() && key_of(totals.back()) == key) return totals.back();
  const auto found = std::ranges::lower_bound(totals, key, {}, key_of);
  return found != totals.end() && key_of(*found) == key ? *found : *totals.insert(found, {key.first, key.second});
}

void Replay::take(const StoredEntry& entry) {
  if (!entry.legs.empty() && followed_.has(entry.legs.front().account) && imbalance(entry.legs, accounts_))
    findings_.add("entries row {} does not balance", entry.seq);
  for (const EntryLeg& leg : entry.legs) {
    for (const Account* account = &accounts_[leg.account]; account != nullptr; account = account->control) {
      if (!followed_.has(account->number)) continue;
      History& history = history_[account->number];
      history.balance += leg.amount.minor_units;
      history.latest = std::max(history.latest, entry.booked);
      Total& total = total_of(account->number, days_.day_of(account->number, entry.booked), entry.kind);
      total.turnover += Turnover::of(leg.amount);
      total.checksum += hash_of({entry.seq, entry.booked, leg.amount});
    }
  }
}

std::span<const Replay::Total> Replay::totals(AccountNumber account, Date first, Date end) const {
  const std::vector<Total>& all = history_[account].totals;
  return {std::ranges::lower_bound(all, first, {}, &Total::day), std::ranges::lower_bound(all, end, {}, &Total::day)};
}

Money Replay::balance_before(AccountNumber account, Date day) const {
  Int128 balance = history_[account].balance;
  for (const Total& later : totals(account, day, after_all_days)) balance -= later.turnover.net().minor_units;
  return Money::from_wide(balance);
}

// Each stored row is taken off the replayed history, which must leave nothing.
std::set<AccountNumber> Replay::verify_derived() {
  std::set<AccountNumber> damaged;
  advance_through(last_entry(database_));
  const ByAccount<Money> stored = balances(database_, accounts_, followed_);
  for (const AccountNumber number : followed_.numbers()) {
    const Money computed = Money::from_wide(history_[number].balance);
    if (stored[number] == computed) continue;
    damaged.insert(number);
    const Account& account = accounts_[number];
    findings_.add("the balance of {} is stored as {}, and its entries give {}", excerpt(account.id),
                  account.currency.format(stored[number]), account.currency.format(computed));
  }

  followed_.query(database_, "SELECT account, latest FROM balances WHERE account > 0", {}, [&](const ResultRow& row) {
    if (row.instant(1) == history_[row.integer(0)].latest) return;
    damaged.insert(row.integer(0));
    findings_.add("the time of the last entry of {} is stored wrongly", excerpt(accounts_[row.integer(0)].id));
  });

  for (const Date day : days_with_postings(database_, before_all_days)) {
    for_each_rollup(database_, followed_, day,
                    [&](AccountNumber account, std::string_view kind, const Turnover& rollup) {
                      Turnover& left = total_of(account, day, kind).turnover;
                      left = left == rollup ? Turnover{} : Turnover{.count = 1};
                    });
  }
  for (const Date day : days_in(database_, "postings", before_all_days)) {
    for_each_posting(database_, followed_, day,
                     [&](AccountNumber account, std::string_view kind, const Posting& posting) {
                       total_of(account, day, kind).checksum -= hash_of(posting);
                     });
  }
  for (const AccountNumber number : followed_.numbers()) {
    for (const Total& total : history_[number].totals) {
      if (total.turnover != Turnover{} || total.checksum != 0) damaged.insert(number);
      if (total.turnover != Turnover{})
        findings_.add("the roll-up of {} for {} differs from its entries", excerpt(accounts_[number].id),
                      to_string(total.day));
      if (total.checksum != 0)
        findings_.add("the postings of {} for {} differ from its entries", excerpt(accounts_[number].id),
                      to_string(total.day));
    }
  }
  return damaged;
}

}  // namespace clearday
