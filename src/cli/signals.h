#pragma once

#include <stop_token>

namespace clearday::cli {

/// Ctrl-C removes half-written output. The database and the spill files need no help. Call it before any thread starts.
void clean_up_on_signals();

/// From now on the first signal only asks the program to stop, through this token.
std::stop_token stop_on_first_signal();

}  // namespace clearday::cli
