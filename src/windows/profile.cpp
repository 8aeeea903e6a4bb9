#include <numeric>
#include <ranges>

#include "windows/diagnosis.h"
#include "windows/watermark.h"

namespace clearday {
namespace {

constexpr std::size_t most_rows = 200'000'000;
constexpr Instant longest{std::numeric_limits<std::int64_t>::max()};

std::int64_t gap(Instant from, Instant to) {
  return static_cast<std::int64_t>(std::clamp<Int128>(Int128{to.ns} - from.ns, -longest.ns, longest.ns));
}

/// The least that at least `percent` of them are at or below.
std::int64_t percentile(std::vector<std::int64_t>& values, std::size_t percent) {
  if (values.empty()) return 0;
  const auto at = values.begin() + static_cast<std::ptrdiff_t>((((values.size() * percent) + 99) / 100) - 1);
  std::ranges::nth_element(values, at);
  return *at;
}

Spread spread_of(std::vector<std::int64_t>& values) {
  return {values.size(), percentile(values, 50), percentile(values, 99), percentile(values, 100)};
}

Duration largest_unit_of(Instant time) {
  if (time.ns % minute.ns == 0) return minute;
  std::int64_t unit = 1;
  while (unit < second.ns && time.ns % (10 * unit) == 0) unit *= 10;
  return {unit};
}

std::size_t decimals_in(std::string_view text) {
  const std::size_t point = text.find_last_of(".,");
  if (point == std::string_view::npos || (text.contains(':') && point < text.find(':'))) return 0;
  return std::min(text.find_first_not_of("0123456789", point + 1), text.size()) - point - 1;
}

/// Up to the next 1, 2 or 5 of some power of ten.
Duration rounded_up(std::int64_t ns) {
  for (std::int64_t power = 1; power <= longest.ns / 10 && ns > 0; power *= 10) {
    for (const std::int64_t step : {power, 2 * power, 5 * power}) {
      if (step >= ns) return {step};
    }
  }
  return {ns};
}

struct Arrivals {
  std::string name;
  SourceClock clock;
  std::vector<std::int64_t> lateness;
  /// Each row's time less its arrival, or less the time of the rows about it from the source with the most.
  std::vector<std::int64_t> offsets;
};

class Profiler {
 public:
  Profiler(const EventSpec& spec, Duration most_skew) : spec_(spec), most_skew_(most_skew) {}

  void add(const EventBatch& batch) {
    if (lateness_.size() > most_rows)
      throw Error(Code::over_limit, "a profile takes at most {} rows; give it a shorter stretch of time",
                  grouped(most_rows));
    for (std::size_t row = 0; row < batch.size; ++row) {
      const Instant time = batch.time[row];
      profile_.span = {std::min(profile_.span.start, time), std::max(profile_.span.end, time)};
      ++profile_.by_precision[largest_unit_of(time)];
      profile_.decimals_written = std::max(profile_.decimals_written, decimals_in(batch.time_text[row]));
      is_on_double_steps_ = is_on_double_steps_ && time.ns % 128 == 0;

      const auto [number, is_new] = numbers_.try_emplace(batch.source[row], sources_.size());
      if (is_new) sources_.emplace_back(std::string(batch.source[row]));
      if (sources_.size() > Watermark::most_sources)
        throw Error(Code::over_limit, "there are over {} sources; check --source-column",
                    grouped(Watermark::most_sources));
      Arrivals& source = sources_[number->second];
      believe_first_row_if_borne_out(source);
      source.lateness.push_back(lateness_on(source.clock, time));
      const bool was_suspect = clock_.suspect != no_time && clock_.mark != no_time;
      const Instant suspect = clock_.suspect;
      lateness_.push_back(lateness_on(clock_, time));
      profile_.rows_far_ahead += was_suspect && clock_.mark < suspect ? 1U : 0U;
      if (!spec_.arrival.empty()) source.offsets.push_back(gap(batch.arrival[row], time));
      if (spec_.arrival.empty() && !spec_.source.empty()) order_.emplace_back(number->second, time);
    }
  }

  TimeProfile finish() && {
    if (lateness_.empty()) throw Error(Code::bad_file, "the file has no rows to profile");
    profile_.precision = profile_.by_precision.begin()->first;
    profile_.has_steps_of_a_double =
        is_on_double_steps_ && profile_.precision < Duration{100} && lateness_.size() >= 10;
    profile_.lateness = spread_of(lateness_);
    const auto largest = static_cast<std::size_t>(
        std::ranges::max_element(sources_, {}, [](const Arrivals& one) { return one.lateness.size(); }) -
        sources_.begin());
    compare_with(largest);
    std::vector<std::int64_t> skews;
    std::vector<std::int64_t> own_lateness;
    for (Arrivals& source : sources_) {
      own_lateness.append_range(source.lateness);
      skews.push_back(
          profile_.sources.emplace_back(source.name, spread_of(source.lateness), percentile(source.offsets, 50)).skew);
    }
    // Most clocks are right. Between two, the busier is taken to be.
    const std::int64_t usual = skews.size() > 2 ? percentile(skews, 50) : skews[largest];
    for (SourceProfile& source : profile_.sources) source.skew = gap({usual}, {source.skew});
    std::ranges::sort(profile_.sources, {}, &SourceProfile::name);

    const Spread own = spread_of(own_lateness);
    profile_.delay = rounded_up(own.max);
    profile_.short_delay = rounded_up(own.p99);
    profile_.lateness_allowed = profile_.delay - profile_.short_delay;
    return std::move(profile_);
  }

 private:
  /// As the watermark does.
  void believe_first_row_if_borne_out(Arrivals& source) const {
    SourceClock& clock = source.clock;
    if (clock.mark != no_time || clock.suspect == no_time) return;
    const auto bears_it_out = [&](const Arrivals& other) {
      return &other != &source && other.clock.bears_out(clock.suspect, most_skew_);
    };
    if (std::ranges::any_of(sources_, bears_it_out)) clock.mark = clock.suspect;
  }

  std::int64_t lateness_on(SourceClock& clock, Instant time) const {
    clock.see(time, most_skew_);
    return clock.mark > time ? gap(time, clock.mark) : 0;
  }

  void compare_with(std::size_t reference) {
    std::vector<std::pair<std::size_t, Instant>> between;
    std::optional<Instant> before;
    for (const auto& [source, time] : order_) {
      if (source != reference) {
        between.emplace_back(source, time);
        continue;
      }
      const Instant middle{std::midpoint(before.value_or(time).ns, time.ns)};
      for (const auto& [other, its_time] : std::exchange(between, {}))
        sources_[other].offsets.push_back(gap(middle, its_time));
      before = time;
    }
    for (const auto& [other, its_time] : between)
      sources_[other].offsets.push_back(gap(before.value_or(its_time), its_time));
  }

  const EventSpec& spec_;
  Duration most_skew_;
  TimeProfile profile_{.span = {longest, no_time}};
  bool is_on_double_steps_ = true;
  SourceClock clock_;
  std::vector<std::int64_t> lateness_;
  TextMap<std::size_t> numbers_;
  std::vector<Arrivals> sources_;
  std::vector<std::pair<std::size_t, Instant>> order_;
};

}  // namespace

TimeProfile profile_times(const EventSpec& spec, const Path& path, Duration most_skew) {
  Profiler profiler(spec, most_skew);
  EventFile(open_input(path), spec).read_all([&](const EventBatch& batch) { profiler.add(batch); });
  return std::move(profiler).finish();
}

}  // namespace clearday
