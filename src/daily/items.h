// What a book keeps of matching: an item for all but the plain pairs and the failed attempts, which are only counted.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files/money_totals.h"

namespace clearday {

/// Why a row with no partner is not a break yet.
enum class Hold : std::uint8_t { none, in_transit, missing_file };
inline constexpr std::array<std::string_view, 3> hold_names = {"", "in_transit", "missing_file"};

struct ItemRow {
  std::size_t side = 0;
  std::int64_t file = 0;
  std::uint32_t line = 0;
  /// Its file's.
  Date day;
  /// More than one for a payout.
  std::int64_t rows = 1;
  std::string currency;
  Decimal amount;
  std::string status;
  Instant time = no_time;
  std::optional<Decimal> fee;

  Decimal money() const { return standing_of(status) == Standing::paid ? amount : Decimal{}; }
};

struct Item {
  std::string leg;
  std::string key;
  Kind type = Kind::payment;
  Outcome outcome = Outcome::matched;
  Differences differences = 0;
  Hold hold = Hold::none;
  /// The other side has the key only for another type, such as a refund against a payment.
  bool type_differs = false;
  /// It is half of a pair that a person took apart.
  bool is_unpaired = false;
  /// The book's own refund that it settles.
  std::int64_t refund = 0;
  /// The platform's come first.
  std::vector<ItemRow> rows;

  /// That of its platform row, if it has one.
  Date day() const { return rows.front().day; }
  bool is_lone() const { return outcome == Outcome::only_platform || outcome == Outcome::only_counterparty; }
  bool is_a_break() const { return is_break(outcome) && hold == Hold::none; }
  /// Its hold, or else its outcome.
  std::string_view kind() const {
    return hold != Hold::none ? name_among(hold, hold_names) : name_among(outcome, outcome_names);
  }
  std::string differences_text() const;
  std::span<const ItemRow> rows_of_side(std::size_t side) const;

  /// Items with one identity are the ones that may be each other's earlier or later state.
  std::int64_t identity() const;
  /// A hash of what its rows say, and not of where they lie.
  std::int64_t content() const;

  /// By currency: the money that the counterparty shows, less the platform's. A fee that is too high counts as less.
  std::map<std::string, Decimal> difference() const;
};

std::int64_t identity_of(std::string_view leg, std::string_view key);

/// This is a stored format.
void pack_item(std::string& out, const Item& item);
void unpack_item(std::string_view& bytes, Item& item);

}  // namespace clearday
