#include "windows/watermark.h"

#include "core/packed.h"

namespace clearday {
namespace {

constexpr Instant never{std::numeric_limits<std::int64_t>::max()};

Instant moved(Instant at, std::int64_t by) {
  return {static_cast<std::int64_t>(std::clamp<Int128>(Int128{at.ns} + by, no_time.ns, never.ns))};
}

}  // namespace

bool SourceClock::see_a_jump(Instant time, Duration most_skew) {
  if (suspect != no_time) {
    mark = std::min(suspect, time);
    if (!further_apart(suspect, time, most_skew)) mark = std::max(suspect, time);
  }
  suspect = time > mark ? time : no_time;
  return suspect == no_time;
}

bool SourceClock::bears_out(Instant first, Duration most_skew) const {
  const Instant reached = mark != no_time ? mark : suspect;
  return reached != no_time && first <= moved(reached, most_skew.ns);
}

Watermark::Watermark(const WatermarkRules& rules) : rules_(rules) {
  for (const std::string& source : rules.sources) number_of(source);
}

std::size_t Watermark::number_of(std::string_view source) {
  if (last_source_ < sources_.size() && sources_[last_source_].name == source) return last_source_;
  if (const auto found = numbers_.find(source); found != numbers_.end()) return last_source_ = found->second;
  if (sources_.size() == most_sources)
    throw Error(Code::over_limit, "there are over {} sources; check --source-column", grouped(most_sources));
  sources_.push_back({std::string(source), {}, now_});
  least_ = no_time;
  return last_source_ = numbers_[source] = sources_.size() - 1;
}

bool Watermark::see(std::string_view source_name, Instant time, std::optional<Instant> arrival) {
  if (now_ == no_time) {
    now_ = arrival.value_or(Instant{});
    for (SourceState& source : sources_) source.heard = now_;
  }
  SourceState& source = sources_[number_of(source_name)];
  now_ = std::max(now_, arrival.value_or(now_));
  source.heard = now_;
  const Instant before = source.clock.mark;
  bool is_believed = true;
  if (!arrival) {
    is_believed = source.clock.see(time, rules_.most_skew) || before == no_time;
  } else if (time <= moved(*arrival, rules_.most_skew.ns)) {
    source.clock.mark = std::max(before, time);
  } else {
    is_believed = false;
  }
  const bool was_idle = std::exchange(source.is_idle, false);
  if ((before <= least_ && (source.clock.mark != before || before == no_time)) || was_idle || now_ >= next_idle_ ||
      least_ == no_time)
    advance();
  return is_believed;
}

void Watermark::waited(Duration span) {
  if (now_ == no_time) return;
  now_ = moved(now_, span.ns);
  advance();
}

/// A source's first row has nothing of its own to be held against, and counts if another source has come about as far.
Instant Watermark::believed(const SourceState& source) const {
  const SourceClock& clock = source.clock;
  if (clock.mark != no_time || clock.suspect == no_time) return clock.mark;
  const auto bears_it_out = [&](const SourceState& other) {
    return &other != &source && other.clock.bears_out(clock.suspect, rules_.most_skew);
  };
  return std::ranges::any_of(sources_, bears_it_out) ? clock.suspect : no_time;
}

void Watermark::advance() {
  least_ = never;
  next_idle_ = never;
  for (SourceState& source : sources_) {
    const Instant idle_at = rules_.idle_after ? moved(source.heard, rules_.idle_after->ns) : never;
    source.is_idle = now_ >= idle_at;
    if (source.is_idle) continue;
    next_idle_ = std::min(next_idle_, idle_at);
    least_ = std::min(least_, believed(source));
  }
  // With every source idle, none is ahead of the others any more.
  Instant reached = least_;
  if (least_ == never) {
    reached = no_time;
    for (const SourceState& source : sources_) reached = std::max(reached, believed(source));
  }
  if (reached != no_time) value_ = std::max(value_, moved(reached, -rules_.delay.ns));
}

std::vector<std::string> Watermark::slowest() const {
  std::vector<std::string> names;
  const bool any_is_ahead = std::ranges::any_of(
      sources_, [&](const SourceState& source) { return std::max(source.clock.mark, source.clock.suspect) > least_; });
  for (const SourceState& source : sources_) {
    if (any_is_ahead && sources_.size() > 1 && !source.is_idle && believed(source) == least_ &&
        (least_ != no_time || source.clock.suspect == no_time))
      names.push_back(source.name);
  }
  return names;
}

void Watermark::pack(std::string& out) const {
  for (const std::int64_t number : {now_.ns, value_.ns, std::ssize(sources_)}) clearday::pack(out, number);
  for (const SourceState& source : sources_) {
    pack_text(out, source.name);
    for (const Instant at : {source.clock.mark, source.clock.suspect, source.heard}) clearday::pack(out, at.ns);
  }
}

void Watermark::unpack(std::string_view& bytes) {
  now_ = {clearday::unpack(bytes)};
  value_ = {clearday::unpack(bytes)};
  for (std::int64_t left = clearday::unpack(bytes); left > 0 && !bytes.empty(); --left) {
    SourceState& source = sources_[number_of(unpack_text(bytes))];
    for (Instant* at : {&source.clock.mark, &source.clock.suspect, &source.heard}) *at = {clearday::unpack(bytes)};
  }
}

}  // namespace clearday
