#pragma once

#include "server/answers.h"
#include "server/service.h"

namespace clearday::server {

/// Runs the route's command for a caller, and makes an answer of what it prints.
Answer run_command(const Route& route, cli::Arguments arguments, const cli::Caller& caller,
                   const ServerSettings& settings);

}  // namespace clearday::server
