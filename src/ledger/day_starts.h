// The boundaries between local days, as this book has them.
//
// The book records each boundary when it first relies on it. So its days tile time, and mean the same to every
// process, whatever a later tzdata says.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/period.h"
#include "store/journal.h"

namespace clearday {

class DayStarts {
 public:
  explicit DayStarts(Database& database);
  ~DayStarts();

  /// The recorded boundary, or else tzdata's.
  Instant at(const LocalDays& days, Date day);

  /// Records those that came from tzdata.
  void record(Change& change);

  /// Takes this tzdata's word on recorded boundaries from `first` on that are still to come, and gives those that move.
  std::vector<std::pair<LocalDays, Date>> adopt_tzdata(Date first, Instant now);

 private:
  struct Known;
  void load(Date day);

  Database& database_;
  std::unique_ptr<Known> known_;
  Rows unrecorded_;
};

}  // namespace clearday
