// Start here. The double-entry ledger: the one way to post, and the balances that follow.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/accounts.h"
#include "store/book.h"

namespace clearday {

/// Starts the ids of the entries that the book posts for itself.
inline constexpr std::string_view own_entry_prefix = "clearday:";

/// A positive amount raises the account's balance, and is a credit on its statement.
struct Posting {
  AccountNumber account = 0;
  Money amount;
};

struct Entry {
  std::string id;
  std::string kind;
  Instant time;
  /// They add up to zero in each currency.
  std::vector<Posting> legs;
};

bool is_balanced(std::span<const Posting> legs, const Accounts& accounts);

/// The stored form of an entry's legs.
std::string encode_legs(std::span<const Posting> legs);
std::vector<Posting> decode_legs(std::string_view text);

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

/// LocalDays::day_of for runs of entries, most of which fall on the day of the account's last one.
class DayFinder {
 public:
  explicit DayFinder(const Accounts& accounts) : accounts_(accounts), last_(accounts.size()) {}
  Date day_of(AccountNumber account, Instant at);

 private:
  const Accounts& accounts_;
  ByAccount<std::pair<Date, Interval>> last_;
};

/// Appends entries, and keeps postings, roll-ups and balances in step with them, all in one Change.
class LedgerWriter {
 public:
  LedgerWriter(Change& change, const Accounts& accounts);

  /// An id that the book has is not posted again. Its outcome names the first of kind, time and legs that differs.
  std::vector<Appended> post(std::span<const Entry> entries);

  /// Must come before the commit.
  void finish();

 private:
  struct Pending {
    Date day;
    std::uint16_t kind;
    std::uint16_t leg;
    AccountNumber account;
    std::int64_t entry;
    Instant time;
    Money amount;
  };

  void write_pending();
  void write_day(std::span<const Pending> postings);

  Database& database_;
  const Accounts& accounts_;
  Journal entries_;
  DayFinder days_;
  std::vector<std::string> kinds_;
  std::vector<Pending> pending_;
  std::optional<Date> first_day_;
  /// Wide, so that only the net effect of the change can overflow, whatever the order of its entries.
  ByAccount<Int128> balance_changes_;
};

/// Zero for an empty ledger.
std::int64_t last_entry(Database& database);

/// From all entries, or from those dated before `at`.
ByAccount<Money> balances(Database& database, const Accounts& accounts, std::optional<Instant> at = {});

/// Visits the roll-ups of days from `first` on, the latest day first. An account has one for each kind of entry.
void for_each_rollup(Database& database, Date first,
                     const std::function<void(Date, AccountNumber, const Turnover&)>& visit);

}  // namespace clearday
