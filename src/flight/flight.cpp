#include "flight/flight.h"

#include "core/plugin.h"

namespace clearday::flight {

const FlightModule& flight_module() {
  static const auto* const module = static_cast<const FlightModule*>(load_plugin("flight"));
  return *module;
}

}  // namespace clearday::flight
