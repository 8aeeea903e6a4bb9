// Local days, weeks and months. All period arithmetic is here.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/time.h"
#include "core/zone.h"

namespace clearday {

enum class PeriodUnit : std::uint8_t { day, week, month };
inline constexpr std::array<std::string_view, 3> period_unit_names = {"day", "week", "month"};

/// A day starts at the first instant whose wall clock is at or past its cut-off, and ends where the next one starts.
/// So days tile time whatever the clock does, and a date that the zone skips is empty.
struct LocalDays {
  Zone zone;
  Duration cutoff;

  Instant start_of(Date day) const { return zone.first_instant_from({day, cutoff}); }
  Interval bounds(Date day) const { return {start_of(day), start_of(day + 1)}; }

  /// The period that holds `day`. Weeks start on Monday.
  Interval bounds(PeriodUnit unit, Date day) const;

  Date day_of(Instant at) const;

  friend bool operator==(const LocalDays&, const LocalDays&) = default;
};

}  // namespace clearday
