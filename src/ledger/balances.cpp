#include "ledger/ledger.h"

namespace clearday {
namespace {

/// Wide, since only the result must fit.
using Sums = ByAccount<Int128>;

void add_present(Sums& sums, Database& database, const AccountSet& wanted) {
  wanted.query(database, "SELECT account, balance FROM balances WHERE account > 0", {},
               [&](const ResultRow& row) { sums[row.integer(0)] += row.integer(1); });
}

ByAccount<Money> narrowed(const Sums& sums, const Accounts& accounts, const AccountSet& wanted) {
  ByAccount<Money> result(accounts.size());
  for (const AccountNumber account : wanted.numbers()) result[account] = Money::from_wide(sums[account]);
  return result;
}

/// Back from the present, or on from the first entry if that is nearer.
void add_days_before(Sums& sums, Database& database, const AccountSet& wanted, Date end) {
  const std::int64_t first = database.integer("SELECT min(day) FROM rollups").value_or(0);
  const std::int64_t last = database.integer("SELECT max(day) FROM rollups").value_or(0);
  const bool goes_back = last - end.days_since_1970 < end.days_since_1970 - first;
  if (goes_back) add_present(sums, database, wanted);
  for (const Date day :
       goes_back ? days_with_postings(database, end) : days_with_postings(database, before_all_days, end)) {
    for_each_rollup(database, wanted, day, [&](AccountNumber account, std::string_view, const Turnover& turnover) {
      sums[account] += (goes_back ? -turnover.net() : turnover.net()).minor_units;
    });
  }
}

void add_booked_before(Sums& sums, Database& database, const Accounts& accounts, const AccountSet& wanted, Instant at) {
  std::map<Date, AccountSet> by_day;
  wanted.query(database, "SELECT account, balance, latest FROM balances WHERE account > 0", {},
               [&](const ResultRow& row) {
                 const AccountNumber account = row.integer(0);
                 if (row.instant(2) < at) {
                   sums[account] += row.integer(1);
                 } else {
                   by_day.try_emplace(accounts.day_of(accounts[account], at), accounts).first->second.add(account);
                 }
               });
  for (const auto& [day, some] : by_day) {
    add_days_before(sums, database, some, day + 1);
    for_each_posting(database, some, day, [&](AccountNumber account, std::string_view, const Posting& posting) {
      if (posting.booked >= at) sums[account] -= posting.amount.minor_units;
    });
  }
}

void take_off_recorded_after(Sums& sums, Database& database, const Accounts& accounts, Instant known_at,
                             std::optional<Instant> booked_before) {
  const auto take_off = [&](const StoredEntry& entry) {
    if (booked_before && entry.booked >= *booked_before) return;
    for (const EntryLeg& leg : entry.legs) {
      for (const Account* account = &accounts[leg.account]; account != nullptr; account = account->control)
        sums[account->number] -= leg.amount.minor_units;
    }
  };
  database.scan(
      "SELECT (SELECT max(last_seq) FROM chain WHERE table_name = 'entries' AND last_seq < later.last_seq), last_seq "
      "FROM chain AS later WHERE table_name = 'entries' AND recorded > $1",
      {known_at},
      [&](const ResultRow& link) { for_each_entry(database, link.integer(0) + 1, link.integer(1), take_off); });
}

}  // namespace

ByAccount<Money> balances(Database& database, const Accounts& accounts, const AccountSet& wanted, const AsOf& as_of) {
  Sums sums(accounts.size());
  if (as_of.at) {
    add_booked_before(sums, database, accounts, wanted, *as_of.at);
  } else {
    add_present(sums, database, wanted);
  }
  if (as_of.known_at) take_off_recorded_after(sums, database, accounts, *as_of.known_at, as_of.at);
  return narrowed(sums, accounts, wanted);
}

ByAccount<Money> balances_before(Database& database, const Accounts& accounts, const AccountSet& wanted, Date day) {
  Sums sums(accounts.size());
  add_days_before(sums, database, wanted, day);
  return narrowed(sums, accounts, wanted);
}

}  // namespace clearday
