// A JSON object as named texts. A field inside another is named with a dot: "amount.value". Arrays are passed over.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace clearday {

/// For one thread.
class JsonFields {
 public:
  /// This many bytes after a text must be readable.
  static constexpr std::size_t padding = 64;
  using Take = std::function<void(const std::string& name, std::string_view value, bool is_quoted)>;

  JsonFields();
  ~JsonFields();

  /// A number keeps the digits that it was written with, and a null is empty. A failure continues "the line ...".
  Parsed<void> read(std::string_view text, const Take& take);
  /// The JSON of one of the object's own fields, as it stands in a text that `read` has taken.
  std::string_view json_of(std::string_view text, std::string_view name);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace clearday
