// Start here. The HTTP API is one table of routes, most of which run a command of the command line. The router, the
// checks on a request and the OpenAPI file are all made from it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace clearday::server {

/// One of a command's options, as the API takes it.
struct Parameter {
  enum class Place : std::uint8_t { path, query, body };
  enum class Type : std::uint8_t { text, number, flag };

  /// Like known_at.
  std::string name;
  cli::Option option;
  Place place = Place::query;
  Type type = Type::text;

  bool is_required() const { return place == Place::path || option.use == cli::Option::Use::required; }
  bool is_repeated() const { return place != Place::path && option.use == cli::Option::Use::repeated; }
};

inline constexpr std::int64_t usual_page_rows = 100;
inline constexpr std::int64_t usual_table_rows = 1000;
inline constexpr std::int64_t most_page_rows = 10'000;

/// Parameters that the server reads itself. They lie among a command's arguments, under these names.
namespace own {
inline constexpr std::string_view limit = "@limit";
inline constexpr std::string_view cursor = "@cursor";
inline constexpr std::string_view download = "@download";
inline constexpr std::string_view filename = "@filename";
}  // namespace own

struct Route {
  enum class Kind : std::uint8_t {
    // These run `command`, and answer with what it prints.
    object,
    /// In pages, or whole as a file.
    list,
    /// A list whose columns depend on the request.
    table,
    /// A file.
    document,
    // These have handlers of their own.
    posting,
    job_result,
    health,
    readiness,
    metrics,
    description,
  };

  std::string method;
  /// A part in braces is a parameter.
  std::string path;
  /// For one with a handler of its own, only its name.
  cli::Command command;
  Kind kind = Kind::object;
  /// Of the answer, or of a list's row. shapes.h has the notation.
  std::string shape;

  /// The least that may call it. With none, it needs no token.
  std::optional<Role> role;
  /// It changes nothing, so it takes no Idempotency-Key.
  bool is_safe = false;
  /// It runs as a job, which outlives the request and the server.
  bool is_long = false;
  /// It may take much of the machine, so only a few run at once.
  bool is_heavy = false;
  /// Its answer holds a token, and so is never kept.
  bool is_secret = false;
  /// The option that takes the request's body as a file.
  std::string upload;
  /// Of a posting's body.
  std::string body_shape;
  /// Of a document. Where there are several, the parameter `format` chooses.
  std::vector<std::string> extensions;
  std::vector<Parameter> parameters;

  /// Flags that the command is always given.
  std::vector<std::string> flags;
  /// Like breaks_list.
  std::string name;

  bool has_option(std::string_view option) const {
    return std::ranges::contains(command.options, option, &cli::Option::name);
  }
};

const std::vector<Route>& all_routes();
const Route& route_named(std::string_view name);

/// The shapes that routes refer to by name.
const std::map<std::string, std::string>& named_shapes();

}  // namespace clearday::server
