// Field 86 of MT940, whose inner structure each country has made up for itself.
#pragma once

#include <span>
#include <string>

namespace clearday {

struct Mt940Details {
  /// With words that a line end or a subfield had broken put together again.
  std::string text;
  std::string end_to_end_id;
};

Mt940Details read_mt940_details(std::span<const std::string> lines);

}  // namespace clearday
