// What the parts of a close say about themselves, whether run alone or together.
#pragma once

#include <string>

#include "cli/output.h"
#include "close/close.h"
#include "reconcile/reconcile.h"
#include "store/backup.h"

namespace clearday::cli {

void print_report(const Reconciliation& result, const Path& folder);

Object to_object(const SwapRun& run);
Object to_object(const StatementRun& run);

void print_copy(bool json, const BookCopy& copy, std::string_view done, const Path& folder);

void print_report(const DayClose& result);
void print_report(const DaySummary& summary);

}  // namespace clearday::cli
