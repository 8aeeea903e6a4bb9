// What the book does about breaks by itself, after a run.
#pragma once

#include <string>
#include <vector>

#include "core/progress.h"
#include "store/book.h"
#include "store/findings.h"

namespace clearday {

struct Review {
  /// Ids of corrections.
  std::vector<std::string> voided;
  std::vector<std::string> proposed;
  /// Breaks that rules explained or assigned.
  std::uint64_t decided = 0;
  /// Why a rule left a break to a person.
  Findings notes;
};

/// Voids each waiting proposal whose breaks have changed, and then holds the open breaks against the spec's rules.
Review review_breaks(Book& book, Progress& progress);

}  // namespace clearday
