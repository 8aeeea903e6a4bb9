// What is derived from the entries for each account and local day: its postings, and a roll-up for each kind.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/accounts.h"

namespace clearday {

/// Credits and debits are both positive.
struct Turnover {
  Money credits;
  Money debits;
  std::int64_t count = 0;

  static Turnover of(Money amount) { return amount > Money{} ? Turnover{amount, {}, 1} : Turnover{{}, -amount, 1}; }
  Money net() const { return credits - debits; }
  Turnover& operator+=(const Turnover& other) {
    return *this = {credits + other.credits, debits + other.debits, count + other.count};
  }
  friend bool operator==(const Turnover&, const Turnover&) = default;
};

/// One leg of an entry, as its account sees it.
struct Posting {
  std::int64_t entry = 0;
  Instant booked;
  Money amount;
};

/// Accounts::day_of for runs of entries, most of which fall on the day of the account's last one.
class DayFinder {
 public:
  explicit DayFinder(const Accounts& accounts) : accounts_(accounts), last_(accounts.size()) {}
  Date day_of(AccountNumber account, Instant at);
  void prefetch(AccountNumber account) const { __builtin_prefetch(&last_[account]); }

 private:
  const Accounts& accounts_;
  ByAccount<std::pair<Date, Interval>> last_;
};

/// Adds to postings and roll-ups. It gathers many, and writes them in the order of their keys.
class PostingWriter {
 public:
  static constexpr std::size_t most_kinds = 1000;

  PostingWriter(Database& database, const Accounts& accounts, DayFinder& days)
      : database_(database), accounts_(accounts), days_(days) {}

  /// Refuses the kind after `most_kinds`.
  std::size_t number_of_kind(std::string_view kind);

  /// Gives the account's day on which it falls.
  Date add(AccountNumber account, std::size_t kind, const Posting& posting);

  void prefetch(AccountNumber account) const { days_.prefetch(account); }

  /// Call these between entries only.
  void flush_if_full();
  void flush();

 private:
  struct Pending {
    /// The day, the account and the kind, from the high bits to the low.
    std::uint64_t key;
    Posting posting;
  };

  void write_day(std::span<const Pending> postings);

  Database& database_;
  const Accounts& accounts_;
  DayFinder& days_;
  std::vector<std::string> kinds_;
  std::vector<Pending> pending_;
};

using PostingVisitor = std::function<void(AccountNumber, std::string_view kind, const Posting&)>;
using RollupVisitor = std::function<void(AccountNumber, std::string_view kind, const Turnover&)>;

void for_each_posting(Database& database, const AccountSet& accounts, Date day, const PostingVisitor& visit);
void for_each_rollup(Database& database, const AccountSet& accounts, Date day, const RollupVisitor& visit);

inline constexpr Date before_all_days{-(1 << 18)};
inline constexpr Date after_all_days{1 << 18};

/// The days in `[first, end)` that a table has rows for, in order. An index of it starts with `day`.
std::vector<Date> days_in(Database& database, std::string_view table, Date first, Date end = after_all_days);

inline std::vector<Date> days_with_postings(Database& database, Date first, Date end = after_all_days) {
  return days_in(database, "rollups", first, end);
}

/// Puts postings from `first` on into the days that the accounts now have.
void regroup_postings(Database& database, const Accounts& accounts, const AccountSet& changed, Date first);

}  // namespace clearday
