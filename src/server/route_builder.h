// Makes routes of commands. A command's options become its route's parameters, but for those that name places on the
// server or share out its memory and cores.
#pragma once

#include <deque>

#include "cli/commands.h"
#include "core/text.h"
#include "server/routes.h"

namespace clearday::server {

class RouteBuilder {
 public:
  explicit RouteBuilder(Route& route) : route_(route) {}

  RouteBuilder& needs(Role role) { return set(route_.role, role); }
  RouteBuilder& job() { return set(route_.is_long, true); }
  RouteBuilder& heavy() { return set(route_.is_heavy, true); }
  RouteBuilder& secret() { return set(route_.is_secret, true); }
  RouteBuilder& safe();
  RouteBuilder& upload(const std::string& option) { return set(route_.upload, option); }
  RouteBuilder& without(const cli::Options& options);
  RouteBuilder& with(const std::string& flag);
  /// For an option that the command can do without.
  RouteBuilder& demands(std::string_view option);
  /// For a second route of one command.
  RouteBuilder& named(const std::string& name, const std::string& summary);

 private:
  RouteBuilder& set(auto& field, const auto& value) {
    field = value;
    return *this;
  }

  Route& route_;
};

/// `line` is like "GET /v1/breaks".
class RouteTable {
 public:
  RouteBuilder object(std::string_view line, std::string_view command, std::string_view shape) {
    return add(line, Route::Kind::object, named(command), shape);
  }
  RouteBuilder list(std::string_view line, std::string_view command, std::string_view row_shape) {
    return add(line, Route::Kind::list, named(command), row_shape);
  }
  RouteBuilder table(std::string_view line, std::string_view command) {
    return add(line, Route::Kind::table, named(command), "Table");
  }
  RouteBuilder document(std::string_view line, std::string_view command, std::vector<std::string> extensions,
                        std::string_view json_shape = "");
  void posting(std::string_view line, std::string name, std::string summary, std::string_view body_shape);
  /// It needs no token unless it is told to.
  RouteBuilder own(std::string_view line, Route::Kind kind, std::string name, std::string summary,
                   std::string_view shape, cli::Options options = {});

  std::vector<Route> finish() &&;

 private:
  RouteBuilder add(std::string_view line, Route::Kind kind, cli::Command command, std::string_view shape);
  const cli::Command& named(std::string_view name) const;

  std::vector<cli::Command> commands_ = cli::all_commands();
  std::deque<Route> routes_;
};

}  // namespace clearday::server
