// Which window an instant is in. Calendar windows are those of core/period.h, which statements use too.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "core/period.h"

namespace clearday {

enum class CalendarUnit : std::uint8_t { day, week, month, hour };
inline constexpr std::array<std::string_view, 4> calendar_unit_names = {"day", "week", "month", "hour"};

struct Windowing {
  /// With a size, windows are fixed, and one of them starts at the origin.
  std::optional<Duration> size;
  Instant origin;

  CalendarUnit unit = CalendarUnit::day;
  /// See LocalDays.
  Duration cutoff;

  /// Refuses an instant whose window begins or ends outside the range of instants.
  Interval window_of(Instant at, Zone zone) const;
  /// The same for any two that cut time alike.
  std::string describe() const;
};

/// Windowing::window_of in one zone, for one thread. It remembers its answers.
class WindowCutter {
 public:
  WindowCutter(const Windowing& windowing, Zone zone) : windowing_(windowing), zone_(zone) {}

  Zone zone() const { return zone_; }
  Interval window_of(Instant at) { return last_.holds(at) ? last_ : last_ = look_up(at); }

 private:
  Interval look_up(Instant at);

  Windowing windowing_;
  Zone zone_;
  Interval last_;
  /// From each window's end to its start.
  std::map<Instant, Instant> known_;
};

/// Like 1.5ms or 2h, exactly.
std::string duration_text(Int128 ns);

}  // namespace clearday
