// Where an entry may go, and when it is booked.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ledger/entry.h"

namespace clearday {

std::string opening_entry_id(const Account& account);

/// The last day of the last month that is locked.
std::optional<Date> locked_through(Database& database);
void set_locked_through(Change& change, std::optional<Date> day);

/// The end of the last statement that was issued. What is booked before it is late.
Instant statements_issued_until(Database& database);

enum class Floors : std::uint8_t {
  held,
  /// For charges that are owed whatever the balance, such as swap.
  passed,
  /// For corrections: a client may not go below zero either, and the house has no floor.
  clients_at_zero,
};

class PostingRules {
 public:
  PostingRules(Database& database, const Accounts& accounts);

  /// Why the account cannot take a leg at that time, if it cannot. It continues the sentence `account "a" ...`.
  std::optional<std::string> objection(const Account& account, Instant time);

  /// What falls in a locked period is booked at the first instant that is open for all its accounts.
  Instant booking_time(const Entry& entry) const;

  /// Adds a finding if going from `before` to `after` breaks the account's floor.
  void check_floor(const Account& account, Money before, Money after, Floors floors, Instant now,
                   Findings& too_low) const;

 private:
  Database& database_;
  const Accounts& accounts_;
  std::optional<Date> start_;
  std::optional<Date> locked_through_;
  std::map<AccountNumber, bool> has_opening_;
};

/// With Code::below_floor, if there are any.
void refuse_if_too_low(const Findings& too_low, Floors floors);

}  // namespace clearday
