#include <fmt/ranges.h>

#include "windows/diagnosis.h"

namespace clearday {
namespace {

Facts facts_of(const EventSpec& spec, EventBatch& batch, std::size_t row) {
  const Instant time = batch.time[row];
  const Interval window = batch.window_of(row);
  const Zone zone = batch.cutter_of(row).zone();
  std::vector<std::string> hazards;
  if (time == window.start) hazards.emplace_back("a window that holds its end");
  for (const Duration unit : {Duration{1000}, millisecond, second}) {
    const auto moves = [&](Duration by) { return !window.holds({floor_divide((time + by).ns, unit.ns) * unit.ns}); };
    if (moves({unit.ns / 2})) hazards.push_back("rounding to " + duration_text(unit.ns));
    if (moves({})) hazards.push_back("truncation to " + duration_text(unit.ns));
  }
  const Int128 after_start = Int128{time.ns} - window.start.ns;
  const Int128 before_end = Int128{window.end.ns} - time.ns;
  return {{"line", std::to_string(batch.line[row])},
          {"row", batch.text_of(row)},
          {"time_text", std::string(batch.time_text[row])},
          {"instant", to_string(time)},
          {"epoch_ns", std::to_string(time.ns)},
          {"local_time", spec.windowing.size ? "" : fmt::format("{} in {}", zone.local_text(time), zone.name())},
          {"key", std::string(batch.key[row])},
          {"start", to_string(window.start)},
          {"end", to_string(window.end)},
          {"after_start", duration_text(after_start)},
          {"before_end", duration_text(before_end)},
          {"moved_by", fmt::to_string(fmt::join(hazards, ", "))}};
}

}  // namespace

Facts trace_row(const EventSpec& spec, const Path& path, std::optional<std::uint32_t> line, std::string_view label) {
  EventFile file(open_input(path), spec);
  Facts facts;
  std::string problem;
  BadRows bad_rows([&](std::uint32_t bad_line, std::string_view why) {
    if (bad_line == line || (!line && problem.empty()))
      problem = fmt::format("; line {} cannot be read: {}", bad_line, why);
  });
  file.read(bad_rows, [&](EventBatch& batch) {
    for (std::size_t row = 0; row < batch.size && facts.empty(); ++row) {
      if (line ? batch.line[row] == *line : batch.label[row] == label) facts = facts_of(spec, batch, row);
    }
    return facts.empty();
  });
  if (facts.empty())
    throw Error(
        Code::not_found, "{} has no good row {}{}", file.name(),
        line ? fmt::format("that starts on line {}", *line) : fmt::format("with {} \"{}\"", spec.label, excerpt(label)),
        problem);
  return facts;
}

}  // namespace clearday
