// One JSON object to a line, on standard error.
#pragma once

#include "cli/output.h"
#include "core/machine.h"

namespace clearday::server {

enum class Level : std::uint8_t { info, warning, error };

/// Anything that looks like a token is left out.
void log(Level level, std::string_view event, const cli::Object& fields = {});
void log_message(Level level, std::string_view event, std::string_view message);

/// The machine's time, whatever a sandbox's clock says.

}  // namespace clearday::server
