#include "server/log.h"

#include <chrono>
#include <cstdio>

#include "access/users.h"
#include "core/text.h"

namespace clearday::server {

void log(Level level, std::string_view event, const cli::Object& fields) {
  constexpr std::array<std::string_view, 3> levels = {"info", "warning", "error"};
  const std::string rest = fields.text().substr(1);
  std::string line =
      fmt::format("{{\"time\": \"{}\", \"level\": \"{}\", \"event\": \"{}\"{}{}\n", to_string(system_time()),
                  name_among(level, levels), event, rest.size() > 1 ? ", " : "", rest);
  for (std::size_t at = line.find(token_prefix); at != std::string::npos; at = line.find(token_prefix, at)) {
    at += token_prefix.size();
    const std::size_t digits = line.find_first_not_of("0123456789abcdef", at) - at;
    if (digits >= 8) line.replace(at, digits, "...");
  }
  std::fputs(line.c_str(), stderr);
}

void log_message(Level level, std::string_view event, std::string_view message) {
  log(level, event, cli::Object().add("message", message));
}

}  // namespace clearday::server
