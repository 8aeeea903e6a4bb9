#include <set>

#include "ledger/ledger.h"

namespace clearday {

std::int64_t last_entry(Database& database) { return database.integer("SELECT max(seq) FROM entries").value_or(0); }

void for_each_rollup(Database& database, Date first,
                     const std::function<void(Date, AccountNumber, const Turnover&)>& visit) {
  database.query("SELECT day, account, credits, debits, count FROM rollups WHERE day >= $1 ORDER BY day DESC",
                 {first.days_since_1970}, [&](const ResultRow& row) {
                   visit({static_cast<std::int32_t>(row.integer(0))}, row.integer(1),
                         {{row.integer(2)}, {row.integer(3)}, row.integer(4)});
                 });
}

// Works back from the present, so that the cost does not grow with the history before `at`.
ByAccount<Money> balances(Database& database, const Accounts& accounts, std::optional<Instant> at) {
  ByAccount<Money> result(accounts.size());
  database.query("SELECT account, balance FROM balances", {},
                 [&](const ResultRow& row) { result[row.integer(0)] = {row.integer(1)}; });
  if (!at || accounts.size() == 0) return result;

  ByAccount<Date> day_of(accounts.size());
  std::set<Date> days;
  for (const Account& account : accounts) days.insert(day_of[account.number] = account.days.day_of(*at));
  ByAccount<Int128> since(accounts.size());
  for_each_rollup(database, *days.begin() + 1, [&](Date day, AccountNumber account, const Turnover& turnover) {
    if (day > day_of[account]) since[account] += turnover.net().minor_units;
  });
  for (const Date day : days) {
    database.query("SELECT account, amount FROM postings WHERE day = $1 AND time >= $2", {day.days_since_1970, at->ns},
                   [&](const ResultRow& row) {
                     if (day_of[row.integer(0)] == day) since[row.integer(0)] += row.integer(1);
                   });
  }
  for (const Account& account : accounts) {
    result[account.number] = Money::from_wide(result[account.number].minor_units - since[account.number]);
  }
  return result;
}

}  // namespace clearday
