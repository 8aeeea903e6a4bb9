#include "server/shapes.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/json.h"
#include "core/text.h"

namespace clearday::server {
namespace {

class ShapeReader {
 public:
  explicit ShapeReader(std::string_view text) : rest_(text) {}

  Json read() {
    if (take("{")) return read_object();
    if (take("[")) {
      Json items = read();
      ensure(take("]"), "a shape's array is closed");
      return {{"type", "array"}, {"items", items}};
    }
    const std::string_view name = word();
    if (!name.ends_with(" or null")) return plain(name);
    return {{"anyOf", Json::array({plain(name.substr(0, name.find(' '))), {{"type", "null"}}})}};
  }

 private:
  static Json plain(std::string_view name) {
    if (name == "any") return Json::object();
    if (name == "text") return {{"type", "string"}};
    if (name == "int") return {{"type", "integer"}};
    if (name == "bool") return {{"type", "boolean"}};
    if (name == "count") return {{"type", Json::array({"integer", "null"})}};
    return {{"$ref", fmt::format("#/components/schemas/{}", name == "amount" ? "Amount" : name)}};
  }

  Json read_object() {
    Json schema = {{"type", "object"}, {"additionalProperties", false}};
    for (bool has_more = true; has_more; has_more = take(",")) {
      const std::string name(word());
      const bool is_optional = take("?");
      const Json type = take(":") ? read() : plain("text");
      (name == "*" ? schema["additionalProperties"] : schema["properties"][name]) = type;
      if (name != "*" && !is_optional) schema["required"].push_back(name);
    }
    ensure(take("}"), "a shape's object is closed");
    return schema;
  }

  bool take(std::string_view sign) { return consume(rest_ = trimmed(rest_), sign); }

  std::string_view word() {
    const std::string_view found = rest_.substr(0, rest_.find_first_of(",:?]}"));
    rest_.remove_prefix(found.size());
    return trimmed(found);
  }

  std::string_view rest_;
};

}  // namespace

std::string shape_of(std::span<const ListColumn> columns) {
  constexpr std::array<std::string_view, 3> types = {"text", "amount", "count"};
  return fmt::format("{{{}}}", fmt::join(columns | std::views::transform([&](const ListColumn& column) {
                                           return fmt::format("{}: {}", column.name, name_among(column.type, types));
                                         }),
                                         ", "));
}

std::string schema_of(std::string_view shape) { return to_text(ShapeReader(shape).read()); }

}  // namespace clearday::server
