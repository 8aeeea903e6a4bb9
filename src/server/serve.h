#pragma once

#include "cli/command.h"

namespace clearday::server {

/// Adds `serve` and `openapi`, which stand on all the others.
std::vector<cli::Command> with_server_commands(std::vector<cli::Command> commands);

}  // namespace clearday::server
