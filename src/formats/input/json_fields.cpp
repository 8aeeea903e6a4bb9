#include "formats/input/json_fields.h"

#include <simdjson.h>

#include "core/number_text.h"
#include "core/text.h"

namespace clearday {
namespace {

namespace json = simdjson::ondemand;

constexpr std::size_t most_depth = 64;
static_assert(JsonFields::padding >= simdjson::SIMDJSON_PADDING);

/// It never passes through a double.
std::string literal(std::string_view token) {
  if (token == "null") return "";
  const std::optional<Decimal> number =
      token.find_first_of("eE") != std::string_view::npos ? parse_scientific(token) : std::nullopt;
  return number && !token.contains('+') ? to_string(*number) : std::string(token);
}

}  // namespace

class JsonFields::Parser {
 public:
  json::document start(std::string_view text) {
    path_.clear();
    return parser_.iterate(text.begin(), text.size(), text.size() + padding).value();
  }

  void visit(json::object object, std::size_t depth, const Take& take) {
    if (depth > most_depth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::size_t parent_size = path_.size();
    for (json::field field : object) {
      path_.resize(parent_size);
      path_ += field.unescaped_key().value();
      json::value value = field.value();
      const json::json_type type = value.type();
      if (type == json::json_type::object) {
        path_ += '.';
        visit(value.get_object(), depth + 1, take);
      } else if (type == json::json_type::string) {
        take(path_, value.get_string().value(), true);
      } else if (type != json::json_type::array) {
        take(path_, literal(trimmed(value.raw_json_token())), false);
      }
    }
  }

 private:
  json::parser parser_;
  std::string path_;
};

JsonFields::JsonFields() : parser_(std::make_unique<Parser>()) {}
JsonFields::~JsonFields() = default;

Parsed<void> JsonFields::read(std::string_view text, const Take& take) {
  try {
    json::document document = parser_->start(text);
    parser_->visit(document.get_object(), 1, take);
    if (!document.at_end()) return std::unexpected("goes on after its object; give each object by itself");
    return {};
  } catch (const simdjson::simdjson_error& error) {
    if (error.error() == simdjson::DEPTH_ERROR)
      return std::unexpected(fmt::format("is refused, as objects are nested over {} deep", most_depth));
    return std::unexpected(error.error() == simdjson::UTF8_ERROR ? "is not UTF-8"
                                                                 : "is not one whole JSON object; correct it");
  }
}

std::string_view JsonFields::json_of(std::string_view text, std::string_view name) {
  json::document document = parser_->start(text);
  std::string_view found;
  return document[name].raw_json().get(found) == simdjson::SUCCESS ? found : "";
}

}  // namespace clearday
