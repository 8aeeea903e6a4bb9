// Times, dates and durations as files and people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/time.h"
#include "core/zone.h"

namespace clearday {

struct TimeStyle {
  /// A pattern such as "%d/%m/%Y %H:%M", or "epoch_" and a unit. Empty takes any spelling that has one meaning.
  std::string format;
  /// For times that have no offset. Without it they are refused.
  std::optional<Zone> zone;
};

/// Checks a TimeStyle's format.
Parsed<std::string> parse_time_format(std::string_view text);

/// The unit of a format such as "epoch_ms".
std::optional<Duration> epoch_unit(std::string_view format);
/// Continues the sentence `time "1700000000" ...`, with the date that each unit would mean.
std::string why_no_unit(std::string_view text);

Parsed<Instant> parse_instant(std::string_view text, const TimeStyle& style = {});
Parsed<Date> parse_date(std::string_view text, const TimeStyle& style = {});

/// Like 2026-03. Gives the month's first day.
Parsed<Date> parse_month(std::string_view text);

/// HH:MM or HH:MM:SS, as the time since midnight.
Parsed<Duration> parse_time_of_day(std::string_view text);

/// A number and one of ns, us, ms, s, m, h and d (24 hours).
Parsed<Duration> parse_duration(std::string_view text);

}  // namespace clearday
