#include <set>

#include "windows/diagnosis.h"

namespace clearday {
namespace {

struct Offset {
  std::string_view precision;
  Duration from_the_edge;
};

/// At each precision: the last step before the edge, and the first after it. Between them are times that rounding
/// moves.
constexpr std::array<Offset, 9> offsets = {{{"ms", {-1'000'000}},
                                            {"us", {-400'000}},
                                            {"us", {-1000}},
                                            {"ns", {-400}},
                                            {"ns", {-1}},
                                            {"ms", {0}},
                                            {"ns", {1}},
                                            {"us", {1000}},
                                            {"ms", {1'000'000}}}};

std::set<Instant> edges_for(const Windowing& windowing, Zone zone, Instant from, bool before_1970) {
  std::set<Instant> edges;
  const auto add_both_of = [&](Instant at) {
    const Interval window = windowing.window_of(at, zone);
    edges.insert({window.start, window.end});
  };
  add_both_of(from);
  if (before_1970) add_both_of({-1});
  // The windows in which the clock changes, within a year.
  for (Instant at = from; !windowing.size && at < from + 366 * twenty_four_hours; at = at + 15 * minute) {
    if (zone.offset_at(at) == zone.offset_at(at + 15 * minute)) continue;
    add_both_of(at);
    add_both_of(at + 15 * minute);
  }
  return edges;
}

}  // namespace

const std::vector<ListColumn>& probe_columns() {
  using enum ListColumn::Type;
  static const std::vector<ListColumn> columns = {
      {"id", count},        {"precision"},        {"from_edge_ns", amount}, {"time"},           {"epoch_ms", amount},
      {"epoch_us", amount}, {"epoch_ns", amount}, {"amount", amount},       {"expected_start"}, {"expected_end"}};
  return columns;
}

void write_probe(const Windowing& windowing, Zone zone, Instant from, bool before_1970, const TextRowSink& add) {
  std::uint64_t id = 0;
  for (const Instant edge : edges_for(windowing, zone, from, before_1970)) {
    // Powers of two, so that a wrong sum says which rows moved.
    std::uint64_t amount = 1;
    for (const auto& [precision, offset] : offsets) {
      const Instant time = edge + offset;
      const Interval window = windowing.window_of(time, zone);
      add({std::to_string(++id), std::string(precision), std::to_string(offset.ns), to_string(time),
           to_string(normalized({time.ns, 6})), to_string(normalized({time.ns, 3})), std::to_string(time.ns),
           std::to_string(std::exchange(amount, 2 * amount)), to_string(window.start), to_string(window.end)});
    }
  }
}

}  // namespace clearday
