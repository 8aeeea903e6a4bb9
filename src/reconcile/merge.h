// Matching under keys that have several rows on a side.
#pragma once

#include "core/sorter.h"
#include "reconcile/rules.h"
#include "reconcile/settler.h"

namespace clearday {

/// Settles all the records of two streams that are sorted by rank and then by `order`. Memory does not grow with them.
void merge_sorted(Sides<SortedItems>& sorted, const RecordOrder& order, Settler& settler);

}  // namespace clearday
