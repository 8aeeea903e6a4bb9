// Reading a request's JSON. The library's header is heavy, so include this in .cpp files only.
#pragma once

#include <simdjson.h>

#include "net/net.h"

namespace clearday::server {

inline constexpr std::size_t most_json_bytes = std::size_t{8} << 20;

/// Its strings last as long as it does.
class JsonBody {
 public:
  /// No body at all is an object with no fields.
  explicit JsonBody(net::HttpRequest& request) {
    request.read_body(most_json_bytes, [&](std::string_view piece) { text_ += piece; });
    if (text_.empty()) text_ = "{}";
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
    constexpr std::size_t most_depth = 8;
    simdjson::error_code failure = parser_.allocate(text_.size(), most_depth);
    if (failure == simdjson::SUCCESS) failure = parser_.parse(text_).get(fields_);
    if (failure != simdjson::SUCCESS)
      throw Error(Code::bad_usage, "the body is not a JSON object as this route takes it: {}",
                  simdjson::error_message(failure));
  }

  simdjson::dom::object fields() const { return fields_; }

 private:
  std::string text_;
  simdjson::dom::parser parser_;
  simdjson::dom::object fields_;
};

}  // namespace clearday::server
