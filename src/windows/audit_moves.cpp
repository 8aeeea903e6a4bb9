// Causes that put rows into other windows. Under each, a later row is never in an earlier window, so a window's rows
// are found by binary search, and a wrong guess fails at its first window.
#include <bit>
#include <numeric>
#include <ranges>
#include <set>

#include "windows/audit_data.h"

namespace clearday {
namespace {

/// Gives the start of the window that a row was counted in.
using Placing = std::function<Instant(const RawRow&)>;

struct Hypothesis {
  Cause cause;
  Placing first;
  /// Where a row may count in two windows, the later.
  Placing last;
};

/// What a double would hold, worked out in whole numbers: the mantissa over two to the power of `shift`.
struct Double {
  Int128 mantissa = 0;
  int shift = 0;

  static Double nearest(Int128 numerator, Int128 denominator) {
    const Int128 size = numerator < 0 ? -numerator : numerator;
    if (size == 0) return {};
    int shift = 0;
    const auto scaled = [&] {
      return shift >= 0 ? std::pair(size << shift, denominator) : std::pair(size, denominator << -shift);
    };
    const auto width = [](Int128 value) { return std::bit_width(static_cast<std::uint64_t>(value)); };
    shift = 52 - width(size) + width(denominator);
    if (scaled().first / scaled().second < Int128{1} << 52) ++shift;
    const auto [top, bottom] = scaled();
    Int128 mantissa = top / bottom;
    const Int128 twice_the_rest = 2 * (top % bottom);
    mantissa += twice_the_rest > bottom || (twice_the_rest == bottom && mantissa % 2 == 1) ? 1 : 0;
    return {numerator < 0 ? -mantissa : mantissa, shift};
  }

  /// Times `unit`, floored.
  Int128 times(std::int64_t unit) const {
    return shift >= 0 ? (mantissa * unit) >> shift : (mantissa * unit) << -shift;
  }
};

class MoveSearch {
 public:
  explicit MoveSearch(const AuditData& data)
      : data_(data), windowing_(data.spec.windowing), first_of_key_(data.keys.size() + 1) {
    for (const RawRow& row : data.rows) sorted_.push_back(&row);
    std::ranges::stable_sort(
        sorted_, {}, [](const RawRow* row) { return std::tuple(row->key, row->time, row->is_past_half_a_nanosecond); });
    sums_.emplace_back();
    for (const RawRow* row : sorted_) {
      sums_.push_back(sums_.back() + row->amount);
      ++first_of_key_[row->key + 1];
    }
    std::partial_sum(first_of_key_.begin(), first_of_key_.end(), first_of_key_.begin());
  }

  std::vector<Explanation> run() && {
    try_closed_intervals();
    try_doubles();
    try_units();
    if (!windowing_.size) try_zones();
    try_shifts();
    return std::move(found_);
  }

 private:
  Instant start_at(const RawRow& row, Int128 ns) const {
    const Instant at{static_cast<std::int64_t>(ns)};
    return row.window.holds(at) ? row.window.start : windowing_.window_of(at, data_.zones[row.key]).start;
  }

  template <class Change>
  void try_times(std::string name, std::string detail, Change change) {
    try_out({{std::move(name), std::move(detail)},
             [this, change](const RawRow& row) { return start_at(row, change(row)); }});
  }

  void try_closed_intervals() {
    const Placing before = [this](const RawRow& row) { return start_at(row, Int128{row.time.ns} - 1); };
    try_out({{"closed_intervals", "windows hold their end and not their start"}, before});
    try_out({{"closed_intervals", "windows hold both their start and their end, so a row on an edge counts twice"},
             before,
             [](const RawRow& row) { return row.window.start; }});
  }

  void try_doubles() {
    for (const auto& [name, unit] : {std::pair("seconds", second), std::pair("milliseconds", millisecond),
                                     std::pair("microseconds", Duration{1000}), std::pair("nanoseconds", nanosecond)}) {
      try_times("double", fmt::format("times passed through a double that counts {}", name),
                [unit](const RawRow& row) { return Double::nearest(row.time.ns, unit.ns).times(unit.ns); });
      if (unit == nanosecond) continue;
      try_times("double", fmt::format("nanoseconds were read as a double and divided into {}", name),
                [unit](const RawRow& row) {
                  return Double::nearest(Double::nearest(row.time.ns, 1).times(1), unit.ns).times(unit.ns);
                });
    }
  }

  void try_units() {
    try_times("rounding", "times were rounded to the nearest 1ns",
              [](const RawRow& row) { return Int128{row.time.ns} + (row.is_past_half_a_nanosecond ? 1 : 0); });
    for (const std::int64_t unit : {100L, 1000L, 10'000L, 100'000L, millisecond.ns, 10 * millisecond.ns,
                                    100 * millisecond.ns, second.ns, minute.ns, hour.ns}) {
      const std::string text = duration_text(unit);
      const auto floor = [unit](Int128 ns) { return floor_divide<Int128>(ns, unit) * unit; };
      try_times("rounding", "times were rounded to the nearest " + text,
                [=](const RawRow& row) { return floor(Int128{row.time.ns} + (unit / 2)); });
      try_times("rounding", fmt::format("times were rounded to the nearest {}, with ties to even", text),
                [=](const RawRow& row) {
                  const Int128 up = floor(Int128{row.time.ns} + (unit / 2));
                  return up - row.time.ns == unit / 2 && up / unit % 2 != 0 ? up - unit : up;
                });
      try_times("rounding", "times were rounded up to a whole " + text,
                [=](const RawRow& row) { return floor(Int128{row.time.ns} + unit - 1); });
      try_times("truncation", "times were cut to a whole " + text,
                [=](const RawRow& row) { return floor(row.time.ns); });
      try_times("truncation", fmt::format("times were cut to a whole {} towards 1970", text),
                [=](const RawRow& row) { return Int128{row.time.ns} / unit * unit; });
    }
    if (const std::optional<Duration> size = windowing_.size) {
      try_times("truncation", "times were divided by the size towards zero, which is wrong before the origin",
                [size = size->ns, origin = windowing_.origin.ns](const RawRow& row) {
                  return origin + ((Int128{row.time.ns} - origin) / size * size);
                });
    }
  }

  void try_zones() {
    std::vector<std::string> names = {"UTC"};
    names.append_range(zone_names());
    for (const std::string& name : names) {
      const auto cutter = std::make_shared<WindowCutter>(windowing_, Zone::named(name));
      const auto theirs = [cutter](const RawRow& row) { return cutter->window_of(row.time).start; };
      // Their window has the same date and hour, and is taken for ours if it is named by those.
      const auto by_name = [this, cutter, theirs](const RawRow& row) {
        const Instant start = theirs(row);
        const Instant wall = start + cutter->zone().offset_at(start);
        const Date date = Date::in_utc(wall);
        return start_at(row, data_.zones[row.key].first_instant_from({date, {wall.ns - date.utc_midnight().ns}}).ns);
      };
      const Cause cause{"wrong_zone", fmt::format("windows were cut in {}, or in a zone with the same clock", name)};
      if (try_out({cause, theirs}) || try_out({cause, by_name})) return;
    }
  }

  void try_shifts() {
    if (data_.theirs.empty()) return;
    const auto& [key, start] = data_.theirs.begin()->first;
    const Interval own = windowing_.window_of(start, data_.zones[key]);
    if (own.start != start && windowing_.unit != CalendarUnit::month) {
      constexpr std::array<Duration, 4> usual_lengths = {twenty_four_hours, 7 * twenty_four_hours, {}, hour};
      const Duration size = windowing_.size.value_or(usual_lengths[std::to_underlying(windowing_.unit)]);
      try_out({{windowing_.size ? "shifted_origin" : "wrong_zone",
                fmt::format("windows of a fixed {} start {} after ours, as at {}", duration_text(size.ns),
                            duration_text(Int128{start.ns} - own.start.ns), to_string(start))},
               [size, start](const RawRow& row) { return fixed_window(row.time, size, start).start; }});
    }
    if (own.start != start && !windowing_.size && windowing_.unit != CalendarUnit::hour) {
      Windowing other = windowing_;
      other.cutoff = {(other.cutoff.ns + start.ns - own.start.ns) % twenty_four_hours.ns};
      try_out({{"shifted_origin", "days were cut at " + LocalDays{data_.zones[key], other.cutoff}.cutoff_text()},
               [this, other](const RawRow& row) { return other.window_of(row.time, data_.zones[row.key]).start; }});
    }
    try_out({{"shifted_origin", "windows are named by their end"}, [](const RawRow& row) { return row.window.end; }});
    constexpr Duration step = 15 * minute;
    for (std::int64_t steps = 1; steps <= 4 * 26 && found_.empty(); ++steps) {
      for (const Duration shift : {steps * step, -steps * step})
        try_times("wrong_zone",
                  fmt::format("times were taken as {} {} than they are", duration_text(std::abs(shift.ns)),
                              shift.ns > 0 ? "later" : "earlier"),
                  [shift](const RawRow& row) { return Int128{row.time.ns} + shift.ns; });
    }
  }

  bool gives_their_figures(const WindowId& id, const Placing& first, const Placing& last) const {
    const auto& [key, start] = id;
    const auto rows = std::span(sorted_).subspan(first_of_key_[key], first_of_key_[key + 1] - first_of_key_[key]);
    const auto from = std::ranges::partition_point(rows, [&](const RawRow* row) { return last(*row) < start; });
    const auto to =
        std::ranges::partition_point(from, rows.end(), [&](const RawRow* row) { return first(*row) <= start; });
    const auto sum_before = [&](auto at) {
      return sums_[first_of_key_[key] + static_cast<std::size_t>(at - rows.begin())];
    };
    return data_.agree({to - from, sum_before(to) - sum_before(from)}, figures_in(data_.theirs, id));
  }

  /// One of each kind is enough.
  bool try_out(const Hypothesis& hypothesis) {
    if (std::ranges::contains(found_, hypothesis.cause.name, [](const Explanation& one) { return one.cause.name; }))
      return false;
    const Placing& last = hypothesis.last ? hypothesis.last : hypothesis.first;
    const auto fits = [&](const WindowId& id) { return gives_their_figures(id, hypothesis.first, last); };
    if (!std::ranges::all_of(differing_, fits) || !std::ranges::all_of(data_.theirs | std::views::keys, fits))
      return false;
    Explanation explanation{hypothesis.cause};
    WindowFigures unlisted;
    for (const RawRow& row : data_.rows) {
      const Instant first = hypothesis.first(row);
      const Instant second = hypothesis.last ? last(row) : first;
      for (const Instant start : std::set{first, second}) {
        if (data_.starts.holds(start) && !data_.theirs.contains({row.key, start}))
          unlisted[{row.key, start}] += {1, row.amount};
      }
      if (first != row.window.start && found_.empty())
        explanation.faults.push_back(
            data_.fault(row, fmt::format("{} in {}", first == second ? "counted" : "also counted", to_string(first))));
    }
    if (!std::ranges::all_of(unlisted | std::views::values,
                             [&](const Figures& figures) { return data_.agree(figures, {}); }))
      return false;
    found_.push_back(std::move(explanation));
    return true;
  }

  const AuditData& data_;
  const Windowing& windowing_;
  std::vector<WindowId> differing_ = data_.differing(data_.ours);
  /// By key and time, with the sum of the amounts before each.
  std::vector<const RawRow*> sorted_;
  std::vector<Decimal> sums_;
  std::vector<std::size_t> first_of_key_;
  std::vector<Explanation> found_;
};

}  // namespace

std::vector<Explanation> explain_by_moved_rows(const AuditData& data) { return MoveSearch(data).run(); }

}  // namespace clearday
