// Durations, instants and dates. Nothing here knows a zone or reads a clock.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "core/decimal.h"

namespace clearday {

template <class Integer>
constexpr Integer floor_divide(Integer value, Integer divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

struct Duration {
  std::int64_t ns = 0;

  friend constexpr Duration operator*(std::int64_t count, Duration unit) { return {count * unit.ns}; }
  friend constexpr Duration operator+(Duration a, Duration b) { return {a.ns + b.ns}; }
  friend constexpr Duration operator-(Duration a, Duration b) { return {a.ns - b.ns}; }
  friend auto operator<=>(Duration, Duration) = default;
};

inline constexpr Duration nanosecond{1};
inline constexpr Duration millisecond{1'000'000};
inline constexpr Duration second = 1000 * millisecond;
inline constexpr Duration minute = 60 * second;
inline constexpr Duration hour = 60 * minute;
inline constexpr Duration twenty_four_hours = 24 * hour;

/// Nanoseconds since 1970-01-01T00:00:00Z.
struct Instant {
  std::int64_t ns = 0;

  friend constexpr Instant operator+(Instant at, Duration by) { return {at.ns + by.ns}; }
  friend constexpr Instant operator-(Instant at, Duration by) { return {at.ns - by.ns}; }
  friend auto operator<=>(Instant, Instant) = default;
};

/// Whether two instants are more than `limit` apart. Their distance may not fit a Duration.
constexpr bool further_apart(Instant a, Instant b, Duration limit) {
  return static_cast<std::uint64_t>(std::max(a.ns, b.ns)) - static_cast<std::uint64_t>(std::min(a.ns, b.ns)) >
         static_cast<std::uint64_t>(limit.ns);
}

/// `[start, end)`.
struct Interval {
  Instant start;
  Instant end;

  bool empty() const { return start >= end; }
  bool holds(Instant at) const { return start <= at && at < end; }
  friend bool operator==(Interval, Interval) = default;
};

struct YearMonthDay {
  int year = 1970;
  int month = 1;
  int day = 1;
};

enum class Weekday : std::uint8_t { monday, tuesday, wednesday, thursday, friday, saturday, sunday };

/// A date of the Gregorian calendar, in no zone.
struct Date {
  // Whole years inside the range of Instant, so that any period of a valid date has valid bounds.
  static constexpr int first_year = 1678;
  static constexpr int last_year = 2261;

  std::int32_t days_since_1970 = 0;

  /// Nothing for 30 February, or a year out of range.
  static std::optional<Date> of(YearMonthDay civil);
  /// That month and day in the year that puts it nearest to `other`.
  static std::optional<Date> nearest_to(Date other, int month, int day);
  static Date in_utc(Instant at) { return {static_cast<std::int32_t>(floor_divide(at.ns, twenty_four_hours.ns))}; }

  YearMonthDay civil() const;
  Weekday weekday() const;
  Date first_of_month() const { return *this - (civil().day - 1); }
  Date first_of_next_month() const { return (first_of_month() + 31).first_of_month(); }
  Instant utc_midnight() const { return Instant{} + days_since_1970 * twenty_four_hours; }

  friend constexpr Date operator+(Date date, int days) { return {date.days_since_1970 + days}; }
  friend constexpr Date operator-(Date date, int days) { return {date.days_since_1970 - days}; }
  friend auto operator<=>(Date, Date) = default;
};

/// What a clock on the wall shows. It takes a zone to make an instant of it.
struct WallTime {
  Date date;
  Duration since_midnight;

  Instant at_offset(Duration utc_offset) const { return date.utc_midnight() + (since_midnight - utc_offset); }
};

/// RFC 3339 in UTC, with as many of 0, 3, 6 or 9 decimals as the instant needs.
void append_to(std::string& out, Instant at);
std::string to_string(Instant at);
std::string to_string(Date date);
/// Like 2026-03.
inline std::string month_name(Date date) { return to_string(date).substr(0, 7); }

}  // namespace clearday
