#include "server/arguments.h"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "core/text.h"
#include "server/json_body.h"

namespace clearday::server {
namespace {

using Place = Parameter::Place;
using Type = Parameter::Type;

class ArgumentReader {
 public:
  explicit ArgumentReader(const Route& route) : route_(route) {}

  void take_text(Place place, std::string_view name, std::string_view text) {
    const Parameter& parameter = named(place, name);
    if (parameter.type == Type::flag && text != "true" && text != "false") refuse_type(parameter);
    if (parameter.type == Type::number && (text.empty() || !all_digits(text))) refuse_type(parameter);
    add(parameter, text);
  }

  void take_json(std::string_view name, simdjson::dom::element value) {
    const Parameter& parameter = named(Place::body, name);
    simdjson::dom::array items;
    if (!parameter.is_repeated()) {
      add_json(parameter, value);
    } else if (value.get(items) == simdjson::SUCCESS && items.size() > 0) {
      for (const simdjson::dom::element item : items) add_json(parameter, item);
    } else {
      throw Error(Code::bad_usage, "`{}` must be an array of at least one", name);
    }
  }

  cli::Arguments finish() && {
    for (const Parameter& parameter : route_.parameters) {
      if (parameter.is_required() && !seen_.contains(&parameter))
        throw Error(Code::bad_usage, "`{}` is required", parameter.name);
    }
    return std::move(arguments_);
  }

 private:
  [[noreturn]] static void refuse_type(const Parameter& parameter) {
    constexpr std::array<std::string_view, 3> types = {"a string with no NUL; amounts are strings too",
                                                       "a whole number", "true or false"};
    throw Error(Code::bad_usage, "`{}` must be {}", parameter.name, name_among(parameter.type, types));
  }

  const Parameter& named(Place place, std::string_view name) {
    auto here = route_.parameters | std::views::filter([&](const Parameter& one) { return one.place == place; });
    const auto found = std::ranges::find(here, name, &Parameter::name);
    if (found == here.end())
      throw Error(Code::bad_usage, "`{}` is not known in this route's {}, which takes: {}", excerpt(name),
                  place == Place::body ? "body" : "query",
                  here.empty() ? "nothing"
                               : fmt::format("{}", fmt::join(here | std::views::transform(&Parameter::name), ", ")));
    if (!seen_.insert(&*found).second && !found->is_repeated())
      throw Error(Code::bad_usage, "`{}` is given twice", name);
    return *found;
  }

  void add_json(const Parameter& parameter, simdjson::dom::element value) {
    std::string_view text;
    if (parameter.type == Type::text ? value.get(text) != simdjson::SUCCESS || text.contains('\0')
                                     : !(parameter.type == Type::flag ? value.is_bool() : value.is_int64()))
      refuse_type(parameter);
    add(parameter, parameter.type == Type::text ? text : simdjson::minify(value));
  }

  void add(const Parameter& parameter, std::string_view text) {
    if (parameter.type != Type::flag || text == "true") {
      arguments_[parameter.option.name].emplace_back(text);
    } else if (const std::string opposite = "--not-" + parameter.name; route_.has_option(opposite)) {
      arguments_[opposite] = {"true"};
    }
  }

  const Route& route_;
  std::set<const Parameter*> seen_;
  cli::Arguments arguments_;
};

}  // namespace

cli::Arguments arguments_of(const Route& route, const Target& target, net::HttpRequest& request) {
  ArgumentReader reader(route);
  for (const auto& [pattern, part] : std::views::zip(Target(route.path).parts, target.parts)) {
    if (pattern.starts_with('{')) reader.take_text(Place::path, pattern.substr(1, pattern.size() - 2), part);
  }
  for (const auto& [name, text] : target.query) reader.take_text(Place::query, name, text);
  if (route.method == "POST" && route.upload.empty()) {
    const JsonBody body(request);
    for (const auto [name, value] : body.fields()) reader.take_json(name, value);
  }
  return std::move(reader).finish();
}

}  // namespace clearday::server
