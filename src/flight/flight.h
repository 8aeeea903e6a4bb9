// Start here. Arrow Flight SQL, for JDBC and ADBC. It is in a module, since gRPC takes long to load.
#pragma once

#include "net/net.h"
#include "parquet/sql_session.h"

namespace clearday::flight {

/// Both are called from many threads, and refuse a token that may not run SQL.
struct SqlService {
  std::function<void(std::string_view token)> admit;
  std::function<std::unique_ptr<OpenQuery>(std::string_view token, const std::string& sql, OpenQuery::Rows,
                                           ArrowArrayStream& into)>
      query;
};

struct FlightModule {
  std::unique_ptr<net::Listener> (*listen)(const net::ListenOptions&, SqlService);
};

const FlightModule& flight_module();

}  // namespace clearday::flight
