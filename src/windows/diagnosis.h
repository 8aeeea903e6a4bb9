// Small tools for finding a fault at a window's edge.
#pragma once

#include <string>
#include <vector>

#include "core/listing.h"
#include "windows/events.h"

namespace clearday {

/// Names and values, in the order in which a person would read them.
using Facts = std::vector<std::pair<std::string, std::string>>;

/// For the first row that is on that line, or has that text in the spec's `label` column. Refuses if there is none.
Facts trace_row(const EventSpec& spec, const Path& path, std::optional<std::uint32_t> line, std::string_view label);

struct Spread {
  std::uint64_t rows = 0;
  /// How far each row is behind the latest time before it, in nanoseconds.
  std::int64_t p50 = 0;
  std::int64_t p99 = 0;
  std::int64_t max = 0;
};

struct SourceProfile {
  std::string name;
  Spread lateness;
  /// How far its clock is ahead of the others'.
  std::int64_t skew = 0;
};

struct TimeProfile {
  Interval span;
  /// The largest unit of which every time is a whole number, and the most decimals that any was written with.
  Duration precision;
  std::size_t decimals_written = 0;
  /// How many rows have each unit as their largest.
  std::map<Duration, std::uint64_t> by_precision;
  /// Every time is one that a double can hold, and more are than chance would have it.
  bool has_steps_of_a_double = false;

  /// Against all sources. Rows that are far ahead of their neighbours are counted apart.
  Spread lateness;
  std::uint64_t rows_far_ahead = 0;
  std::vector<SourceProfile> sources;

  /// With a watermark for each source: a delay under which no row is late, and a shorter one that leaves 1 in 100 to
  /// revisions within `lateness_allowed`.
  Duration delay;
  Duration short_delay;
  Duration lateness_allowed;
};

TimeProfile profile_times(const EventSpec& spec, const Path& path, Duration most_skew);

const std::vector<ListColumn>& probe_columns();
/// Rows on and beside the edges that follow `from`, with the windows that they belong in.
void write_probe(const Windowing& windowing, Zone zone, Instant from, bool before_1970, const TextRowSink& add);

}  // namespace clearday
