// What is traded, and the conventions by which it is charged.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/number_text.h"
#include "core/text.h"
#include "core/zone.h"
#include "store/value.h"

namespace clearday {

/// modes.cpp has the formula of each.
enum class SwapMode : std::uint8_t {
  points,
  pips,
  base_money,
  quote_money,
  margin_money,
  account_money,
  percent_current,
  percent_open,
  percent_base,
  benchmark,
  tom_next,
  futures_drift,
  funding_linear,
  funding_inverse,
};
inline constexpr std::array<std::string_view, 14> swap_mode_names = {
    "points",       "pips",         "base_money", "quote_money", "margin_money",  "account_money",  "percent_current",
    "percent_open", "percent_base", "benchmark",  "tom_next",    "futures_drift", "funding_linear", "funding_inverse"};

inline constexpr std::array<std::string_view, 2> rounding_names = {"once", "staged"};
inline constexpr std::array<std::string_view, 2> posting_names = {"nightly", "on_close"};
inline constexpr std::array<std::string_view, 2> holiday_rule_names = {"charged", "day_before"};

/// The days that each night counts, from Monday's on.
using WeekdayTable = std::array<int, 7>;

/// Seven whole numbers.
Parsed<WeekdayTable> parse_weekday_table(std::string_view text);
/// The weekday whose night also pays for the weekend, or "none" for one day on all seven nights.
Parsed<WeekdayTable> parse_triple_day(std::string_view text);

/// A wall time in a zone, at which a night is charged.
struct SwapCutoff {
  Zone zone = Zone::named("America/New_York");
  Duration time_of_day = 17 * hour;

  /// One in the morning, such as Auckland's 07:00, ends the trade date before.
  Instant of(Date night) const {
    return zone.first_instant_from({time_of_day < 12 * hour ? night + 1 : night, time_of_day});
  }
};

struct Instrument {
  std::string symbol;
  Date effective;
  SwapMode mode = SwapMode::points;
  std::string base;
  std::string quote;
  std::string margin_currency;
  Decimal contract_size;
  Decimal point;
  Decimal pip;
  std::int64_t days_in_year = 360;
  /// With none, days are the difference between spot dates.
  std::optional<WeekdayTable> weekdays;
  int spot_days = 2;
  /// Latin American pairs do not count a US holiday on the way to their spot date.
  bool skips_usd_holiday = false;
  /// For an admin fee. With none, it counts the same days as the rate.
  std::optional<WeekdayTable> fee_weekdays;
  /// On a benchmark or a drift.
  Decimal markup;
  /// Per cent a year, beside tom-next.
  Decimal admin_fee;
  SwapCutoff cutoff;
  /// Says when its market is closed; or empty.
  std::string calendar;
  bool charges_holidays_before = false;
  bool rounds_in_stages = false;
  bool accrues = false;

  bool is_funded() const { return mode == SwapMode::funding_linear || mode == SwapMode::funding_inverse; }

  /// As the instruments table has them, from `symbol` on.
  static Instrument from_row(const ResultRow& row);
};

/// Equal numbers are stored as equal text, so that 1.50 repeats 1.5 and does not contradict it.
inline std::string stored(const Decimal& value) { return to_string(normalized(value)); }
inline std::optional<std::string> stored(const std::optional<Decimal>& value) {
  return value ? std::optional(stored(*value)) : std::nullopt;
}

Decimal stored_decimal(std::string_view text);
std::optional<Decimal> decimal_in(const ResultRow& row, std::size_t column);

}  // namespace clearday
