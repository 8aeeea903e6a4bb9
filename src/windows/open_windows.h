// The windows that a live run still holds: those that are open, and those that may yet be revised.
#pragma once

#include <map>

#include "windows/aggregate.h"
#include "windows/events.h"

namespace clearday {

class OpenWindows {
 public:
  using Emit = std::function<void(Interval window, std::string_view key, const Aggregate&, std::uint32_t revision)>;

  OpenWindows(Duration lateness, Emit emit) : lateness_(lateness), emit_(std::move(emit)) {}

  /// False if the row is too late. One for a window that has closed is emitted at once, as a revision.
  bool add(Interval window, std::string_view key, const Decimal& amount);

  /// Emits the windows that end by then, in the order of end, start and key.
  void close_through(Instant watermark) {
    watermark_ = watermark;
    if (watermark >= next_change_) close_and_forget();
  }
  void close_all();

  void pack(std::string& out) const;
  void unpack(std::string_view& bytes);

 private:
  struct Result {
    Aggregate aggregate;
    /// How often it was emitted.
    std::uint32_t revision = 0;
  };
  /// By end and start.
  using Windows = std::map<std::pair<Instant, Instant>, TextMap<Result>>;

  bool is_past(Instant end) const {
    return end <= watermark_ && (lateness_ == Duration{} || further_apart(end, watermark_, lateness_ - nanosecond));
  }
  void close_and_forget();
  void close_first();

  Duration lateness_;
  Emit emit_;
  Instant watermark_ = no_time;
  Instant next_change_ = no_time;
  Windows open_;
  Windows closed_;
  /// Open windows that rows have lately gone to.
  std::array<std::pair<Interval, TextMap<Result>*>, 64> recent_{};
};

}  // namespace clearday
