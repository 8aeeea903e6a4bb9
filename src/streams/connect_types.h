// The types of a Kafka Connect schema whose JSON is not their text: decimals in base64, and times as counts.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace clearday {

struct MessageField {
  std::string_view name;
  std::string_view value;
  bool is_quoted = false;
};
using MessageFields = std::vector<MessageField>;

/// Empty if there is none.
std::string_view value_in(const MessageFields& fields, std::string_view name);

struct ConnectType {
  enum class Is : std::uint8_t { decimal, decimal_with_scale, wall_time, date, floating };

  Is is = Is::decimal;
  /// Of a decimal, or of a time in seconds.
  int scale = 0;
};
using ConnectTypes = std::map<std::string, ConnectType, std::less<>>;

/// Those of a row's fields, from the schema of the row or of a change event that holds it.
Parsed<ConnectTypes> read_connect_schema(std::string_view json);

/// The fields whose names start with `prefix`, without it: each name and its exact text, packed.
std::string pack_row(const MessageFields& fields, std::string_view prefix, const ConnectTypes& types);

}  // namespace clearday
