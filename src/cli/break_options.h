// Choosing breaks on the command line.
#pragma once

#include "cli/command.h"
#include "daily/breaks.h"

namespace clearday::cli {

Options break_filter_options();
/// With no --state, it takes `usual`.
BreakFilter break_filter_from(const Invocation& given, Database& database, std::vector<BreakState> usual);

}  // namespace clearday::cli
