#include "server/router.h"

#include <charconv>
#include <ranges>

#include "core/text.h"

namespace clearday::server {
namespace {

std::string unescaped(std::string_view text, char plus) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      plain += text[at] == '+' ? plus : text[at];
      continue;
    }
    const std::string_view digits = text.substr(at + 1, 2);
    std::uint8_t byte = 0;
    if (digits.size() < 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
      throw Error(Code::bad_usage, "the address has a % that starts no escape; write it as %25");
    plain += static_cast<char>(byte);
    at += 2;
  }
  if (!is_utf8(plain) || plain.contains('\0')) throw Error(Code::bad_usage, "the address is not text in UTF-8");
  return plain;
}

bool fits(std::string_view pattern, std::string_view part) {
  return pattern.starts_with('{') ? !part.empty() : pattern == part;
}

}  // namespace

Target::Target(std::string_view text) {
  if (!consume(text, "/")) throw Error(Code::bad_usage, "the address must start with /");
  const std::size_t mark = std::min(text.find('?'), text.size());
  for (const auto part : std::views::split(text.substr(0, mark), '/'))
    parts.push_back(unescaped(std::string_view(part), '+'));
  for (const auto part : std::views::split(text.substr(std::min(mark + 1, text.size())), '&')) {
    const std::string_view pair(part);
    const std::size_t equals = std::min(pair.find('='), pair.size());
    if (!pair.empty())
      query.emplace_back(unescaped(pair.substr(0, equals), ' '),
                         unescaped(pair.substr(std::min(equals + 1, pair.size())), ' '));
  }
}

Router::Router() {
  // A brace sorts after every letter, so the better fit comes first.
  std::map<std::vector<std::string>, std::vector<const Route*>> by_path;
  for (const Route& route : all_routes()) by_path[Target(route.path).parts].push_back(&route);
  for (const auto& [parts, routes] : by_path) resources_.emplace_back(parts, routes);
}

std::span<const Route* const> Router::routes_at(const Target& target) const {
  for (const Resource& resource : resources_) {
    if (std::ranges::equal(resource.parts, target.parts, fits)) return resource.routes;
  }
  return {};
}

}  // namespace clearday::server
