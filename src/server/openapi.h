#pragma once

#include <string>

namespace clearday::server {

/// The OpenAPI 3.1 file of all the routes.
const std::string& openapi_text();

}  // namespace clearday::server
