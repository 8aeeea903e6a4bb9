// The windows that a live run still holds: those that are open, and those that may yet be revised.
#pragma once

#include <map>

#include "windows/aggregate.h"
#include "windows/events.h"
#include "windows/keyed_results.h"

namespace clearday {

class OpenWindows {
 public:
  using Emit = std::function<void(Interval window, std::string_view key, const Aggregate&, std::uint32_t revision)>;

  OpenWindows(Duration lateness, Emit emit) : lateness_(lateness), emit_(std::move(emit)) {}

  /// Looks ahead at the rows that `add` is about to be given.
  void expect(EventBatch& batch);
  /// False if the row is too late. One for a window that has closed is emitted at once, as a revision.
  bool add(const EventBatch& batch, std::size_t row);

  /// Emits the windows that end by then, in the order of end, start and key.
  void close_through(Instant watermark) {
    watermark_ = watermark;
    if (watermark >= next_change_) close_and_forget();
  }
  void close_all();

  void pack(std::string& out) const;
  void unpack(std::string_view& bytes);

 private:
  /// By end and start.
  using Windows = std::map<std::pair<Instant, Instant>, KeyedResults>;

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
  std::size_t open_keys_ = 0;
  Windows closed_;
  /// Open windows that rows have lately gone to.
  std::array<std::pair<Interval, KeyedResults*>, 1024> recent_{};
  /// For the expected rows.
  EventBatch::Values<Interval> windows_{};
  EventBatch::Values<std::uint64_t> hashes_{};
};

}  // namespace clearday
