// Money as the ledger keeps it: a 64-bit count of a currency's minor units.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/decimal.h"
#include "core/error.h"

namespace clearday {

/// Sums are refused with Code::overflow, never wrapped.
struct Money {
  std::int64_t minor_units = 0;

  /// Narrows a wide sum or product.
  static Money from_wide(Int128 minor_units);

  Money operator-() const { return {-minor_units}; }
  Money& operator+=(Money other) { return *this = from_wide(Int128{minor_units} + other.minor_units); }
  friend Money operator+(Money a, Money b) { return a += b; }
  friend Money operator-(Money a, Money b) { return a += -b; }
  friend auto operator<=>(Money, Money) = default;
};

struct Currency {
  std::string code;
  int scale = 2;

  /// Refuses an amount with more decimals than the currency has.
  Parsed<Money> exactly(const Decimal& amount) const;
  Decimal decimal(Money money) const { return {money.minor_units, scale}; }
  std::string format(Money money) const { return to_string(decimal(money)); }
};

/// A currency or coin's code, in upper case.
Parsed<std::string> parse_currency_code(std::string_view text);

/// The decimals that ISO 4217 gives each currency. It gives none for metals and coins.
std::map<std::string, int> iso_4217_scales();

}  // namespace clearday
