// Entries, and reading them back.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/accounts.h"

namespace clearday {

/// Starts the ids of the entries that the book posts for itself.
inline constexpr std::string_view own_entry_prefix = "clearday:";

/// A positive amount raises the account's balance, and is a credit on its statement.
struct EntryLeg {
  Money amount;
  AccountNumber account = 0;

  friend auto operator<=>(const EntryLeg&, const EntryLeg&) = default;
};

struct Entry {
  std::string id;
  std::string kind;
  /// When it happened.
  Instant time;
  /// They add up to zero in each currency.
  std::vector<EntryLeg> legs;
  std::string reference;
  std::string description;
  /// The entry before it in its line, and how many there are. See lineage.h.
  std::optional<std::int64_t> follows;
  std::int64_t step = 0;
  /// Where it is not to be booked at its time.
  std::optional<Instant> book_at;

  bool is_reversal() const { return step % 2 == 1; }
};

struct StoredEntry : Entry {
  std::int64_t seq = 0;
  /// When it counts for balances and statements: its time, unless a lock or a correction put it elsewhere.
  Instant booked;
};

/// A currency in which the legs do not add up to zero, and their sum in it.
std::optional<std::pair<const Currency*, Decimal>> imbalance(std::span<const EntryLeg> legs, const Accounts& accounts);

/// The stored form of an entry's legs. It does not depend on their order.
void encode_legs(std::span<const EntryLeg> legs, std::string& text);
void decode_legs(std::string_view text, std::vector<EntryLeg>& legs);

/// Zero for an empty ledger.
inline std::int64_t last_entry(Database& database) { return last_seq(database, "entries"); }

using EntryVisitor = std::function<void(const StoredEntry&)>;

/// Those numbered from `first` to `last`, in order.
void for_each_entry(Database& database, std::int64_t first, std::int64_t last, const EntryVisitor& visit);
/// Those whose `column` is one of `keys`, in no set order.
void for_each_entry_with(Database& database, std::string_view column, Values keys, const EntryVisitor& visit);

std::optional<StoredEntry> find_entry(Database& database, std::string_view column, Value key);
/// Refuses with Code::not_found.
StoredEntry entry_named(Database& database, std::string_view id);

}  // namespace clearday
