// JSON for output. The library's header is heavy, so include this in .cpp files only.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace clearday {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as a file's name may have, become U+FFFD. An indent of -1 gives one line.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clearday
