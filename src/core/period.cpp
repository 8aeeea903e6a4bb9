#include "core/period.h"

#include <utility>

namespace clearday {
namespace {

Date first_of_month(Date day) { return day - (day.civil().day - 1); }

}  // namespace

Interval LocalDays::bounds(PeriodUnit unit, Date day) const {
  switch (unit) {
    case PeriodUnit::day: return bounds(day);
    case PeriodUnit::week: {
      const Date monday = day - static_cast<int>(day.weekday());
      return {start_of(monday), start_of(monday + 7)};
    }
    case PeriodUnit::month: {
      const Date first = first_of_month(day);
      return {start_of(first), start_of(first_of_month(first + 31))};
    }
  }
  std::unreachable();
}

Date LocalDays::day_of(Instant at) const {
  // The wall clock's own day has started. A later one has too if the clock was set back across the cut-off.
  Date day = Date::in_utc(at + (zone.offset_at(at) - cutoff));
  while (start_of(day + 1) <= at) day = day + 1;
  return day;
}

}  // namespace clearday
