#include "core/period.h"

#include <set>
#include <utility>

namespace clearday {

Period Period::holding(PeriodUnit unit, Date day) {
  switch (unit) {
    case PeriodUnit::day: return {unit, day, day + 1};
    case PeriodUnit::week: {
      const Date monday = day - static_cast<int>(day.weekday());
      return {unit, monday, monday + 7};
    }
    case PeriodUnit::month: return {unit, day.first_of_month(), day.first_of_next_month()};
  }
  std::unreachable();
}

LocalDays LocalDays::cut_at(Zone zone, Duration time_of_day, bool cutoff_ends_day) {
  return {zone, cutoff_ends_day && time_of_day > Duration{} ? time_of_day - twenty_four_hours : time_of_day};
}

std::string LocalDays::cutoff_text() const {
  const std::string clock = to_string(Instant{} + cutoff).substr(11, 8);
  return clock.ends_with(":00") ? clock.substr(0, 5) : clock;
}

Date LocalDays::day_of(Instant at) const {
  // The wall clock's own day has started. A later one has too if the clock was set back across the cut-off.
  Date day = Date::in_utc(at + (zone.offset_at(at) - cutoff));
  while (start_of(day + 1) <= at) day = day + 1;
  return day;
}

Interval local_hour(Zone zone, Instant at) {
  const auto hours_on_the_wall = [&](Instant of) { return floor_divide((of + zone.offset_at(of)).ns, hour.ns); };
  const auto is_a_start = [&](Instant of) {
    return (of + zone.offset_at(of)).ns % hour.ns == 0 || hours_on_the_wall(of) > hours_on_the_wall(of - nanosecond);
  };
  Interval bounds{at - 3 * hour, at + 3 * hour};
  for (const Duration offset : std::set{zone.offset_at(bounds.start), zone.offset_at(at), zone.offset_at(bounds.end)}) {
    for (std::int64_t step = -2; step <= 2; ++step) {
      const Instant wall = Instant{} + (floor_divide((at + offset).ns, hour.ns) + step) * hour;
      const Date date = Date::in_utc(wall);
      for (const Instant start : {wall - offset, zone.first_instant_from({date, {wall.ns - date.utc_midnight().ns}})}) {
        if (bounds.holds(start) && is_a_start(start)) (start <= at ? bounds.start : bounds.end) = start;
      }
    }
  }
  return bounds;
}

Interval fixed_window(Instant at, Duration size, Instant origin) {
  // Each remainder is smaller than the size, so their difference cannot overflow where the instants' could.
  const auto floored_rest = [&](std::int64_t ns) { return ns % size.ns < 0 ? (ns % size.ns) + size.ns : ns % size.ns; };
  const std::int64_t into = floored_rest(at.ns) - (origin.ns == 0 ? 0 : floored_rest(origin.ns));
  Interval window;
  if (__builtin_sub_overflow(at.ns, into < 0 ? into + size.ns : into, &window.start.ns) ||
      __builtin_add_overflow(window.start.ns, size.ns, &window.end.ns))
    throw Error(Code::overflow, "the window of {} reaches past the years {} to {}; take a smaller size", to_string(at),
                Date::first_year, Date::last_year);
  return window;
}

}  // namespace clearday
