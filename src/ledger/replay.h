// The ledger worked out again from its entries alone, to check what was derived from them.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ledger/ledger.h"

namespace clearday {

/// It follows only some accounts, so that a long history can be checked in parts that fit in memory.
class Replay {
 public:
  /// One account's entries of one day and kind.
  struct Total {
    Date day;
    std::uint32_t kind = 0;
    Turnover turnover;
    /// A sum of hashes, in which the order of postings does not matter.
    std::uint64_t checksum = 0;
  };

  Replay(Database& database, const Accounts& accounts, AccountSet followed, Findings& findings);

  /// As few sets as hold every account, each small enough to follow.
  static std::vector<AccountSet> parts(Database& database, const Accounts& accounts);

  const AccountSet& followed() const { return followed_; }

  /// Takes in the entries up to this one. It only goes forward.
  void advance_through(std::int64_t entry);

  Money balance_before(AccountNumber account, Date day) const;
  std::span<const Total> totals(AccountNumber account, Date first, Date end) const;
  const std::string& name_of_kind(std::uint32_t kind) const { return kinds_[kind]; }

  /// Takes in all the entries, and holds the stored balances, roll-ups and postings against them. Call it last.
  /// Gives the accounts in which they differ.
  std::set<AccountNumber> verify_derived();

 private:
  struct History {
    Int128 balance = 0;
    Instant latest{std::numeric_limits<std::int64_t>::min()};
    /// By day and kind.
    std::vector<Total> totals;
  };

  void take(const StoredEntry& entry);
  Total& total_of(AccountNumber account, Date day, std::string_view kind);

  Database& database_;
  const Accounts& accounts_;
  AccountSet followed_;
  Findings& findings_;
  DayFinder days_;
  std::int64_t last_entry_ = 0;
  std::vector<std::string> kinds_;
  ByAccount<History> history_;
};

}  // namespace clearday
