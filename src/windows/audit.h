// Holds another system's windows against the raw rows, and names the cause where one explains every difference.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/listing.h"
#include "windows/events.h"

namespace clearday {

/// Count and sum, as far as they are known.
struct Figures {
  std::int64_t count = 0;
  Decimal sum;

  Figures& operator+=(const Figures& other) { return *this = {count + other.count, sum + other.sum}; }
  Figures operator-(const Figures& other) const { return {count - other.count, sum - other.sum}; }
};

struct AuditRequest {
  Path raw;
  Path results;
  /// From start, key, count and sum to the results' own name for the column.
  std::map<std::string, std::string> result_columns;
  /// Only windows that start in it are compared.
  Interval starts;
};

struct Cause {
  /// rounding, truncation, double, closed_intervals, shifted_origin, wrong_zone, dropped_late_rows or duplicates.
  std::string name;
  std::string detail;
};

struct WindowDifference {
  Instant start;
  std::string key;
  Figures ours;
  Figures theirs;
};

struct RowAtFault {
  std::uint32_t line = 0;
  Instant time;
  std::string key;
  Decimal amount;
  /// Of the window that it is in, and what the other system did with it.
  Instant start;
  std::string fate;
};

struct Audit {
  std::uint64_t rows = 0;
  std::uint64_t windows = 0;
  bool compares_counts = false;
  bool compares_sums = false;
  std::vector<WindowDifference> differences;
  /// All that give exactly their results, the likeliest first. With differences and none, it is unexplained.
  std::vector<Cause> causes;
  /// Under the first cause. With none, the rows that could each account for a difference.
  std::vector<RowAtFault> faults;
};

Audit audit_windows(const EventSpec& spec, const AuditRequest& request);

}  // namespace clearday
