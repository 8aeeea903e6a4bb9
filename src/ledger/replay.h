// The ledger worked out again from its entries alone, to check what was derived from them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ledger/ledger.h"

namespace clearday {

class Replay {
 public:
  Replay(Database& database, const Accounts& accounts, Findings& findings)
      : database_(database), accounts_(accounts), findings_(findings), days_(accounts), history_(accounts.size()) {}

  /// Takes in the entries up to this one. It only goes forward.
  void advance_through(std::int64_t entry);

  Money balance_before(AccountNumber account, Date day) const;
  Turnover turnover(AccountNumber account, Date day) const;

  /// Takes in all the entries, and holds the stored balances, roll-ups and postings against them.
  void verify_derived();

 private:
  struct Day {
    std::vector<std::pair<std::size_t, Turnover>> by_kind;
    /// A sum of hashes, in which the order of postings does not matter.
    std::uint64_t postings_checksum = 0;

    Turnover total() const;
  };

  void take_entry(const ResultRow& row);
  void verify_balances();

  Database& database_;
  const Accounts& accounts_;
  Findings& findings_;
  DayFinder days_;
  std::int64_t last_entry_ = 0;
  std::vector<std::string> kinds_;
  ByAccount<std::map<Date, Day>> history_;
};

}  // namespace clearday
