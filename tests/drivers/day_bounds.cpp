// Answers many questions about local days in one process, for tests/e2e/test_periods.py.
// Reads lines of "ZONE DAY CUTOFF_SECONDS". Writes the day's start and end in nanoseconds, and the days that hold
// its first and last instants. Days count from 1970.
#include <iostream>

#include "core/period.h"

int main() {  // NOLINT(bugprone-exception-escape): a crash fails the test.
  std::string zone;
  clearday::Date day;
  std::int64_t cutoff_seconds = 0;
  std::ios::sync_with_stdio(false);
  while (std::cin >> zone >> day.days_since_1970 >> cutoff_seconds) {
    const clearday::LocalDays days{clearday::Zone::named(zone), cutoff_seconds * clearday::second};
    const auto [start, end] = days.bounds(day);
    std::cout << start.ns << ' ' << end.ns << ' ' << days.day_of(start).days_since_1970 << ' '
              << days.day_of(end - clearday::nanosecond).days_since_1970 << '\n';
  }
}
