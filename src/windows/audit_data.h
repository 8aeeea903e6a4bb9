// The two things that an audit holds against each other.
#pragma once

#include <map>
#include <span>

#include "windows/audit.h"

namespace clearday {

struct RawRow {
  Instant time;
  /// Of its own window.
  Interval window;
  Decimal amount;
  std::uint32_t key = 0;
  std::uint32_t line = 0;
  /// Its time was written with half a nanosecond or more beyond that.
  bool is_past_half_a_nanosecond = false;
};

/// A key's number, and a window's start.
using WindowId = std::pair<std::uint32_t, Instant>;
using WindowFigures = std::map<WindowId, Figures>;

struct AuditData {
  AuditData(const EventSpec& spec, const AuditRequest& request);

  const EventSpec& spec;
  Interval starts;
  std::vector<std::string> keys;
  /// By key.
  std::vector<Zone> zones;
  /// In the order of the file.
  std::vector<RawRow> rows;
  WindowFigures ours;
  WindowFigures theirs;
  bool has_counts = false;
  bool has_sums = false;

  /// In what the results have.
  bool agree(const Figures& a, const Figures& b) const {
    return (!has_counts || a.count == b.count) && (!has_sums || a.sum == b.sum);
  }
  /// The windows in which the figures differ from the results.
  std::vector<WindowId> differing(const WindowFigures& figures) const;
  RowAtFault fault(const RawRow& row, std::string fate) const {
    return {row.line, row.time, keys[row.key], row.amount, row.window.start, std::move(fate)};
  }

 private:
  std::uint32_t number_of(std::string_view key, Zone zone);
  void read_rows(const Path& path);
  void read_results(const AuditRequest& request);

  TextMap<std::uint32_t> numbers_;
};

inline Figures figures_in(const WindowFigures& figures, const WindowId& id) {
  const auto found = figures.find(id);
  return found == figures.end() ? Figures() : found->second;
}

struct Explanation {
  Cause cause;
  std::vector<RowAtFault> faults;
};

/// Each gives the explanations of its kind that yield exactly the results. Only the first need have its faults.
std::vector<Explanation> explain_by_moved_rows(const AuditData& data);
std::vector<Explanation> explain_by_late_rows(const AuditData& data);
std::vector<Explanation> explain_by_duplicates(const AuditData& data);

}  // namespace clearday
