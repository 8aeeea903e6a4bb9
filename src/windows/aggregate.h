// What is known of one key in one window, and how it is written.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/listing.h"
#include "core/time.h"

namespace clearday {

struct Aggregate {
  std::int64_t count = 0;
  Decimal sum;
  Decimal min;
  Decimal max;

  static Aggregate of(const Decimal& amount) { return {1, amount, amount, amount}; }

  Aggregate& operator+=(const Aggregate& other) {
    if (count == 0) return *this = other;
    count += other.count;
    sum += other.sum;
    if (other.min < min) min = other.min;
    if (other.max > max) max = other.max;
    return *this;
  }
};

enum class WindowFormat : std::uint8_t { csv, json };

/// Writes results as lines. A JSON object has no line end, and its amounts are strings.
class WindowWriter {
 public:
  WindowWriter(WindowFormat format, bool has_sums) : format_(format), has_sums_(has_sums) {}

  /// With `revision` last, where results may be revised.
  static std::vector<ListColumn> columns(bool has_revisions);
  static std::string csv_header(bool has_revisions);

  /// A revision of zero is left out.
  void append(std::string& out, Interval window, std::string_view key, const Aggregate& aggregate,
              std::uint32_t revision = 0);
  TextRow cells(Interval window, std::string_view key, const Aggregate& aggregate) const;

 private:
  WindowFormat format_;
  bool has_sums_;
  Interval last_window_;
  std::string window_text_;
};

}  // namespace clearday
