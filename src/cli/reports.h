// What the parts of a close say about themselves, whether run alone or together.
#pragma once

#include <string>

#include "cli/output.h"
#include "close/close.h"

namespace clearday::cli {

void print_report(const Reconciliation& result, const Path& folder);

std::string describe(const SwapRun& run);
Object to_object(const SwapRun& run);

std::string describe(const StatementRun& run);
Object to_object(const StatementRun& run);

/// One indented line for each, each after a newline.
std::string describe(const Findings& findings);

void print_report(const DayClose& result, const Book& book, Date day);

}  // namespace clearday::cli
