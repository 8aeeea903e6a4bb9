// From a request's address to its route.
#pragma once

#include <span>

#include "server/routes.h"

namespace clearday::server {

struct Target {
  /// Refuses what is not a path and a query in UTF-8.
  explicit Target(std::string_view text);

  /// With their escapes undone.
  std::vector<std::string> parts;
  std::vector<std::pair<std::string, std::string>> query;
};

class Router {
 public:
  Router();

  /// The routes of the one path that fits best: a word fits better than a parameter.
  std::span<const Route* const> routes_at(const Target& target) const;

 private:
  struct Resource {
    std::vector<std::string> parts;
    std::vector<const Route*> routes;
  };

  std::vector<Resource> resources_;
};

}  // namespace clearday::server
