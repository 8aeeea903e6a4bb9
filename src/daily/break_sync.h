// Carries what a run found over to the breaks that people work on, so that each keeps its id and its decisions.
#pragma once

#include "core/sorter.h"
#include "daily/breaks.h"
#include "daily/daily.h"

namespace clearday {

/// `changed` has what ChangedItems was given. Counts into the report, which has its number.
void sync_breaks(Change& change, const Sorter& changed, const std::set<Date>& days_worked_on, RunReport& report);

}  // namespace clearday
