// Windows that are emitted as a watermark passes them. Each row is settled by itself, so batching changes nothing.
#pragma once

#include "windows/aggregate.h"
#include "windows/watermark.h"

namespace clearday {

struct LiveRequest {
  Path input;
  /// At the end of a file, wait for more.
  bool follows = false;
  WatermarkRules watermark;
  /// How long after its end a window is still revised.
  Duration lateness;
  WindowFormat format = WindowFormat::csv;

  /// With no file, results go to `print` and what is set aside to `print_aside`.
  std::optional<Path> out;
  std::optional<Path> aside;
  Sink print;
  Sink print_aside;
  /// Told which sources hold the watermark while no input comes.
  std::function<void(const std::vector<std::string>&)> waiting_for;

  /// It needs both files, and the same input from its start.
  std::optional<Path> checkpoint;
  Duration checkpoint_every = second;
};

struct LiveCounts {
  std::uint64_t rows = 0;
  std::uint64_t results = 0;
  std::uint64_t revisions = 0;
  /// These two are set aside.
  std::uint64_t too_late = 0;
  std::uint64_t bad = 0;
  /// They count in their windows, and did not move the watermark when they came.
  std::uint64_t ahead = 0;
};

/// At the end of the input, every window is emitted.
LiveCounts run_live(const EventSpec& spec, const LiveRequest& request);

}  // namespace clearday
