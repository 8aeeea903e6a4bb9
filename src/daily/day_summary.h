// One day as a run left it: summary.json and breaks.csv.
#pragma once

#include "daily/daily.h"
#include "files/deliveries.h"

namespace clearday {

struct FileWait {
  std::string source;
  Date day;
  Arrival arrival = Arrival::missing;
  Instant due;
  /// It is optional and has never had a file, so its legs were not run.
  bool is_dormant = false;

  std::string describe() const;
};

struct DaySummary {
  struct LegCounts {
    std::string name;
    /// By kind. A pair counts once, on the day of its platform row, and a decided break under its decision.
    std::vector<std::pair<std::string, std::int64_t>> counts;
    std::int64_t failed_attempts = 0;
    /// What became of the rows of the day's files, by currency and kind.
    Sides<std::map<std::string, std::map<std::string, MoneySum>>> money;

    std::int64_t& operator[](std::string_view kind);
  };

  Date day;
  std::int64_t run = 0;
  std::uint64_t rows = 0;
  std::vector<LegCounts> legs;
  std::int64_t open_breaks = 0;
  std::int64_t open_from_earlier_days = 0;
  /// The day's own files that have not come, and those of its neighbours that hold some of its rows up.
  std::vector<FileWait> files;
  std::string json;

  bool lacks_files() const;
};

enum class Decisions : std::uint8_t { counted, left_out };

/// Inside a transaction. Only the last run's state goes with the decisions that the book now has.
DaySummary summarise(Book& book, const RunState& state, Date day, Decisions decisions);

/// Only the summary's counts, with no decisions.
std::vector<DaySummary::LegCounts> count_outcomes(Book& book, const RunState& state, Date day);

/// Both files appear together, or not at all.
void write_results(Book& book, const RunState& state, const DaySummary& summary, Decisions decisions,
                   const Path& folder, const Budget& budget);

}  // namespace clearday
