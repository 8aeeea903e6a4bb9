// Start here. How a day stands, and what needs someone's attention. Nothing here changes the book.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "daily/day_summary.h"
#include "swap/runs.h"

namespace clearday {

struct DayStatus {
  struct Wait {
    /// file, reconciliation, swap, topic, dead_letters, day_end or statements.
    std::string_view what;
    /// A source, a topic or a zone.
    std::string subject;
    std::optional<Instant> until;
  };

  struct SourceFile {
    std::string source;
    Arrival arrival = Arrival::awaited;
    Instant due;
    std::uint64_t rows = 0;
  };

  /// As the last run found them, whatever people have decided since.
  struct Matches {
    std::int64_t matched = 0;
    std::int64_t broken = 0;
    std::int64_t in_transit = 0;
  };

  struct LegStatus : Matches {
    std::string name;
    std::int64_t open = 0;
  };

  struct ZoneDay {
    LocalDays days;
    Interval bounds;
    std::uint64_t accounts = 0;
    std::uint64_t issued = 0;
    /// upcoming, running, ended or issued.
    std::string_view state;
  };

  Date day;
  /// The day is closed when there is nothing here.
  std::vector<Wait> waiting_for;
  std::vector<SourceFile> files;
  std::vector<LegStatus> legs;
  /// Of the last days up to this one that have files.
  std::map<Date, Matches> trend;
  bool charges_swap = false;
  std::optional<NightProgress> swap;
  /// In the order in which they end the day.
  std::vector<ZoneDay> zones;
};

/// Yesterday in UTC, unless the book has been idle for days, and then its last day.
Date day_to_close(Book& book);

/// Inside a transaction.
DayStatus status_of_day(Book& book, Date day);

/// The last day that has a live file, and the rows of its files, for each source.
std::map<std::string, std::pair<Date, std::uint64_t>> latest_deliveries(const FileList& files);

}  // namespace clearday
