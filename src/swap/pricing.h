// What one position pays or earns for one night. Pure arithmetic, with one rounding at the end.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/decimal.h"
#include "core/money.h"
#include "core/time.h"

namespace clearday {

/// What a rate means. Each gives an amount in the quote currency.
enum class SwapMode : std::uint8_t {
  /// Points of price on the position's size.
  points,
  /// Money for each lot.
  quote_money,
  /// Per cent a year of the position's value, at the night's price or at the price at which it was opened.
  percent_current,
  percent_open,
};
inline constexpr std::array<std::string_view, 4> swap_mode_names = {"points", "quote_money", "percent_current",
                                                                    "percent_open"};

/// A Weekday, or "none".
inline constexpr std::array<std::string_view, 8> triple_day_names = {"monday", "tuesday",  "wednesday", "thursday",
                                                                     "friday", "saturday", "sunday",    "none"};

enum class Direction : std::uint8_t { long_position, short_position };
inline constexpr std::array<std::string_view, 2> direction_names = {"long", "short"};

struct Instrument {
  SwapMode mode = SwapMode::points;
  std::string quote;
  Decimal contract_size;
  Decimal point;
  std::int64_t days_in_year = 360;
  /// The night that also pays for the weekend. With none, all seven nights are charged.
  std::optional<Weekday> triple_day;

  int days_charged(Date night) const;
};

/// Quote currency into the account's: times `multiplier`, over `divisor`. An inverse rate is never rounded.
struct Conversion {
  Decimal multiplier{1};
  Decimal divisor{1};
};

struct NightTerms {
  int days = 0;
  /// For the position's direction. Positive pays the client.
  Decimal rate;
  Decimal price;
  Conversion conversion;
};

/// Rounds half away from zero.
Money swap_amount(const Instrument& instrument, const NightTerms& terms, const Decimal& lots, const Decimal& open_price,
                  const Currency& currency);

/// 17:00 in New York.
Instant swap_cutoff(Date night);

}  // namespace clearday
