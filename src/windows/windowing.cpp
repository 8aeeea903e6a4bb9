#include "windows/windowing.h"

namespace clearday {
namespace {

constexpr std::size_t most_remembered = 4096;

}  // namespace

Interval Windowing::window_of(Instant at, Zone zone) const {
  if (size) return fixed_window(at, *size, origin);
  if (unit == CalendarUnit::hour) return local_hour(zone, at);
  const LocalDays days{zone, cutoff};
  return days.bounds(Period::holding(static_cast<PeriodUnit>(unit), days.day_of(at)));
}

std::string Windowing::describe() const {
  if (size) return fmt::format("{} from {}", duration_text(size->ns), to_string(fixed_window({}, *size, origin).start));
  return fmt::format("{} cut at {}", calendar_unit_names[std::to_underlying(unit)], duration_text(cutoff.ns));
}

Interval WindowCutter::look_up(Instant at) {
  if (windowing_.size) return fixed_window(at, *windowing_.size, windowing_.origin);
  if (const auto found = known_.upper_bound(at); found != known_.end() && found->second <= at)
    return {found->second, found->first};
  if (known_.size() == most_remembered) known_.clear();
  const Interval window = windowing_.window_of(at, zone_);
  known_.emplace(window.end, window.start);
  return window;
}

std::string duration_text(Int128 ns) {
  for (const auto& [name, unit] : {std::pair("h", hour), std::pair("m", minute)}) {
    if (ns != 0 && ns % unit.ns == 0) return to_string(Decimal{ns / unit.ns}) + name;
  }
  for (const auto& [name, scale] : {std::pair("s", 9), std::pair("ms", 6), std::pair("us", 3)}) {
    if (ns == 0 || abs(Decimal{ns, scale}) >= Decimal{1}) return to_string(normalized({ns, scale})) + name;
  }
  return to_string(Decimal{ns}) + "ns";
}

}  // namespace clearday
