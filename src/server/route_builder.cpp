#include "server/route_builder.h"

#include <ranges>

namespace clearday::server {
namespace {

bool is_for_callers(const cli::Option& option) {
  constexpr std::array<std::string_view, 4> places = {"FILE", "NAME=FILE", "DIR", "URL"};
  constexpr std::array<std::string_view, 5> the_servers = {"--memory", "--threads", "--now", "--limit", "--after"};
  // The opposite of a flag is that flag as false.
  return !option.name.starts_with("--not-") && !std::ranges::contains(places, option.value_name) &&
         !std::ranges::contains(the_servers, option.name);
}

Parameter parameter_for(const cli::Option& option) {
  Parameter parameter{option.name.substr(option.name.find_first_not_of("-@")), option};
  std::ranges::replace(parameter.name, '-', '_');
  if (option.value_name == "N" || option.value_name == "NUMBER") parameter.type = Parameter::Type::number;
  if (option.use == cli::Option::Use::flag) parameter.type = Parameter::Type::flag;
  return parameter;
}

void add_own_parameters(Route& route) {
  const auto add = [&](std::string_view name, std::string value_name, std::string help) {
    route.parameters.push_back(parameter_for({std::string(name), std::move(value_name), std::move(help)}));
  };
  const bool is_paged = route.kind == Route::Kind::list && route.is_safe;
  if (is_paged || route.kind == Route::Kind::table) {
    add(own::limit, "N",
        fmt::format("The most rows to give, up to {} (default: {})", most_page_rows,
                    is_paged ? usual_page_rows : usual_table_rows));
    add(own::download, "NAME", "csv or xlsx, for all the rows as a file");
  }
  if (is_paged) add(own::cursor, "TEXT", "The next_cursor of the page before");
  if (!route.upload.empty()) add(own::filename, "NAME", "What messages and the book are to call the file");
}

void place_parameters(Route& route) {
  const bool has_json_body = route.method == "POST" && route.upload.empty();
  for (Parameter& parameter : route.parameters) {
    if (route.path.contains('{' + parameter.name + '}')) {
      parameter.place = Parameter::Place::path;
    } else if (has_json_body && !parameter.option.name.starts_with('@')) {
      parameter.place = Parameter::Place::body;
    }
  }
}

}  // namespace

RouteBuilder& RouteBuilder::safe() {
  route_.role = Role::viewer;
  return set(route_.is_safe, true);
}

RouteBuilder& RouteBuilder::without(const cli::Options& options) {
  std::erase_if(route_.parameters, [&](const Parameter& one) {
    return std::ranges::contains(options, one.option.name, &cli::Option::name);
  });
  return *this;
}

RouteBuilder& RouteBuilder::with(const std::string& flag) {
  route_.flags.push_back(flag);
  return without({{flag}});
}

RouteBuilder& RouteBuilder::demands(std::string_view option) {
  for (Parameter& parameter : route_.parameters) {
    if (parameter.option.name == option) parameter.option.use = cli::Option::Use::required;
  }
  return *this;
}

RouteBuilder& RouteBuilder::named(const std::string& name, const std::string& summary) {
  route_.name = name;
  return set(route_.command.summary, summary);
}

RouteBuilder RouteTable::document(std::string_view line, std::string_view command, std::vector<std::string> extensions,
                                  std::string_view json_shape) {
  const RouteBuilder builder = add(line, Route::Kind::document, named(command), json_shape);
  routes_.back().extensions = std::move(extensions);
  return builder;
}

void RouteTable::posting(std::string_view line, std::string name, std::string summary, std::string_view body_shape) {
  add(line, Route::Kind::posting, {std::move(name), std::move(summary)}, "Posted");
  routes_.back().body_shape = body_shape;
}

RouteBuilder RouteTable::own(std::string_view line, Route::Kind kind, std::string name, std::string summary,
                             std::string_view shape, cli::Options options) {
  const RouteBuilder builder = add(line, kind, {std::move(name), std::move(summary), "", std::move(options)}, shape);
  routes_.back().role.reset();
  return builder;
}

RouteBuilder RouteTable::add(std::string_view line, Route::Kind kind, cli::Command command, std::string_view shape) {
  const std::size_t space = line.find(' ');
  Route& route = routes_.emplace_back(std::string(line.substr(0, space)), std::string(line.substr(space + 1)),
                                      std::move(command), kind, std::string(shape));
  route.name = route.command.name;
  route.is_safe = route.method == "GET";
  route.role = route.is_safe ? Role::viewer : Role::operator_role;
  for (const cli::Option& option : route.command.options | std::views::filter(is_for_callers))
    route.parameters.push_back(parameter_for(option));
  return RouteBuilder(route);
}

const cli::Command& RouteTable::named(std::string_view name) const {
  const auto found = std::ranges::find(commands_, name, &cli::Command::name);
  ensure(found != commands_.end(), "a route names a command");
  return *found;
}

std::vector<Route> RouteTable::finish() && {
  for (Route& route : routes_) {
    std::ranges::replace_if(route.name, [](char c) { return c == ' ' || c == '-'; }, '_');
    add_own_parameters(route);
    place_parameters(route);
  }
  return routes_ | std::views::as_rvalue | std::ranges::to<std::vector>();
}

}  // namespace clearday::server
