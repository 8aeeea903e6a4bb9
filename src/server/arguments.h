#pragma once

#include "net/net.h"
#include "server/router.h"

namespace clearday::server {

/// From the path, the query and any JSON body. Refuses what the route does not take, or takes as another type.
cli::Arguments arguments_of(const Route& route, const Target& target, net::HttpRequest& request);

}  // namespace clearday::server
