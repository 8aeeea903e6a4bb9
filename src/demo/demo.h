// The files of a small business that is made up: a ticket marketplace that also hedges currencies for its sellers.
#pragma once

#include "core/file.h"
#include "core/time.h"

namespace clearday {

/// Friday 24 April 2026. Cairo's clocks go forward at midnight, so its day has no 00:00 and lasts 23 hours.
Date demo_day();

/// Writes the same accounts, transfers, instruments, positions, rates, fx, platform, channel and provider files each
/// time.
void write_demo_files(const Path& folder);

}  // namespace clearday
