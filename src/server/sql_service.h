#pragma once

#include "flight/flight.h"
#include "server/service.h"

namespace clearday::server {

/// Flight SQL has the tokens and the limits of POST /v1/sql.
flight::SqlService sql_service(Service& service);

}  // namespace clearday::server
