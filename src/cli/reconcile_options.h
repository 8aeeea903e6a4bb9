// The options that name a reconciliation's files and limits, for `reconcile` and `close`.
#pragma once

#include <optional>

#include "cli/command.h"
#include "reconcile/budget.h"
#include "reconcile/spec.h"

namespace clearday::cli {

Options reconcile_options();
Options budget_options();

/// Not yet completed. It has no sources if no option names a file.
Spec spec_from(const Invocation& given);

/// By default all the cores, and half of the memory.
unsigned threads_from(const Invocation& given);
std::uint64_t memory_from(const Invocation& given);

/// Spills beside `folder` unless told otherwise, because /tmp is often memory.
Budget budget_from(const Invocation& given, const Path& folder);

}  // namespace clearday::cli
