// The files of a small business that is made up: a ticket marketplace that also hedges currencies for its sellers.
#pragma once

#include "core/file.h"
#include "core/time.h"

namespace clearday {

/// Friday 24 April 2026. Cairo's clocks go forward at midnight, so its day has no 00:00 and lasts 23 hours.
Date demo_day();

/// Writes the same files each time: what the book imports, and the platform's, channel's, provider's and bank's.
void write_demo_files(const Path& folder);

}  // namespace clearday
