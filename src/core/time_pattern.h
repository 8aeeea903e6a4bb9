// Matching text against a strptime-like pattern, with no locale and no guesses.
#pragma once

#include <optional>
#include <string_view>

#include "core/time.h"

namespace clearday {

/// The letters that may follow % in a pattern.
inline constexpr std::string_view time_directives = "YymdbBHIMSfpzFT%";

/// A time as it was written. The date may not exist.
struct WrittenTime {
  YearMonthDay date;
  Duration since_midnight;
  std::optional<Duration> offset;
};

/// Matches all of `text`. What the pattern leaves out may still follow it: a time of day, a fraction, an offset.
std::optional<WrittenTime> match_time(std::string_view text, std::string_view pattern);

}  // namespace clearday
