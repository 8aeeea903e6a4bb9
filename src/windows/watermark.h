// How far event time has surely come: the slowest source that is not idle, less a delay.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "windows/events.h"

namespace clearday {

/// The latest time of a source that can be believed. One row that is far ahead is not, until the next is as far.
struct SourceClock {
  Instant mark = no_time;
  Instant suspect = no_time;

  /// False if the time is only suspected so far.
  bool see(Instant time, Duration most_skew) {
    if (time > mark && (mark == no_time || further_apart(time, mark, most_skew))) [[unlikely]] {
      return see_a_jump(time, most_skew);
    }
    mark = std::max(mark, time);
    suspect = no_time;
    return true;
  }

  /// Whether it has come about as far as another source's first row.
  bool bears_out(Instant first, Duration most_skew) const;

 private:
  bool see_a_jump(Instant time, Duration most_skew);
};

struct WatermarkRules {
  /// How far out of order a source's rows may come.
  Duration delay;
  /// A source that has been silent for this long holds nothing up.
  std::optional<Duration> idle_after;
  Duration most_skew = 5 * minute;
  /// Those that hold the watermark from the start, before their first row.
  std::vector<std::string> sources;
};

class Watermark {
 public:
  static constexpr std::size_t most_sources = 100'000;

  explicit Watermark(const WatermarkRules& rules);

  /// It never goes back. Before there is one, it is `no_time`.
  Instant value() const { return value_; }

  /// False if its time is too far ahead to count yet. With `arrival`, silence is measured by that.
  bool see(std::string_view source, Instant time, std::optional<Instant> arrival);
  /// Time in which no input was ready. Time spent on a backlog is no silence.
  void waited(Duration span);

  /// The sources that it waits for.
  std::vector<std::string> slowest() const;

  void pack(std::string& out) const;
  void unpack(std::string_view& bytes);

 private:
  struct SourceState {
    std::string name;
    SourceClock clock;
    Instant heard;
    bool is_idle = false;
  };

  std::size_t number_of(std::string_view source);
  Instant believed(const SourceState& source) const;
  void advance();

  const WatermarkRules& rules_;
  std::vector<SourceState> sources_;
  TextMap<std::size_t> numbers_;
  std::size_t last_source_ = 0;
  /// The clock that silence is measured on, and when some source may next become idle.
  Instant now_ = no_time;
  Instant next_idle_ = no_time;
  /// The least that is believed of a source that is not idle.
  Instant least_ = no_time;
  Instant value_ = no_time;
};

}  // namespace clearday
