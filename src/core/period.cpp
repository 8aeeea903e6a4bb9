#include "core/period.h"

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

}  // namespace clearday
