// Local days, weeks and months. All period arithmetic is here.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/time.h"
#include "core/zone.h"

namespace clearday {

enum class PeriodUnit : std::uint8_t { day, week, month };
inline constexpr std::array<std::string_view, 3> period_unit_names = {"day", "week", "month"};

/// The days from `first` up to but not including `end`, in no zone.
struct Period {
  PeriodUnit unit = PeriodUnit::day;
  Date first;
  Date end;

  /// Weeks start on Monday.
  static Period holding(PeriodUnit unit, Date day);
  static Period day(Date day) { return holding(PeriodUnit::day, day); }

  friend bool operator==(const Period&, const Period&) = default;
  std::string name() const { return unit == PeriodUnit::month ? month_name(first) : to_string(first); }
};

/// A day starts at the first instant whose wall clock is at or past its cut-off, and ends where the next one starts.
/// So days tile time whatever the clock does, and a date that the zone skips is empty.
struct LocalDays {
  Zone zone;
  /// From a day's midnight to its start. Negative where the cut-off ends the day, which so starts the evening before.
  Duration cutoff;

  static LocalDays cut_at(Zone zone, Duration time_of_day, bool cutoff_ends_day);
  bool cutoff_ends_day() const { return cutoff < Duration{}; }
  Duration time_of_day() const { return cutoff_ends_day() ? cutoff + twenty_four_hours : cutoff; }
  /// Like 17:00.
  std::string cutoff_text() const;

  Instant start_of(Date day) const { return zone.first_instant_from({day, cutoff}); }
  Interval bounds(Date day) const { return bounds(Period::day(day)); }
  Interval bounds(const Period& period) const { return {start_of(period.first), start_of(period.end)}; }

  Date day_of(Instant at) const;

  friend bool operator==(const LocalDays&, const LocalDays&) = default;
};

/// An hour starts when the wall clock reads a whole hour, or jumps forward past one. So an hour that repeats is two.
Interval local_hour(Zone zone, Instant at);

/// The window of that size that holds `at`, where one starts at `origin`. Refuses one that leaves the range of
/// instants.
Interval fixed_window(Instant at, Duration size, Instant origin);

}  // namespace clearday
