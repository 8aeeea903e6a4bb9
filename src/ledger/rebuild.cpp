#include "ledger/ledger.h"

namespace clearday {

void rebuild_derived(Change& change, const Accounts& accounts, const AccountSet& wanted) {
  Database& database = change.database();
  const std::vector<Value> keys(wanted.numbers().begin(), wanted.numbers().end());
  for (const std::string_view table : {"postings", "rollups"}) {
    for (const Date day : days_in(database, table, before_all_days))
      database.query_among(fmt::format("DELETE FROM {} WHERE day = $1 AND account", table), {day}, keys, {});
  }
  database.query_among("DELETE FROM balances WHERE account", {}, keys, {});

  LedgerWriter ledger(change, accounts, Floors::passed);
  for_each_entry(database, 1, last_entry(database),
                 [&](const StoredEntry& entry) { ledger.derive_again(entry, wanted); });
  ledger.finish();
  // A statement may have been issued from what was wrong.
  std::vector<Value> late;
  for (const Value& account : keys) late.append_range(std::array<Value, 2>{account, before_all_days});
  database.upsert("late_accounts", 1, late);
}

}  // namespace clearday
