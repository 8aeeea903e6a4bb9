#include "net/net.h"

#include <arpa/inet.h>

#include "core/number_text.h"
#include "core/plugin.h"

namespace clearday::net {

Parsed<Endpoint> Endpoint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string host(text.substr(0, colon));
  if (host == "localhost") host = "127.0.0.1";
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  in_addr v4{};
  in6_addr v6{};
  const bool is_v4 = inet_pton(AF_INET, host.c_str(), &v4) == 1;
  const Parsed<std::int64_t> port = parse_integer(text.substr(colon + 1), 0, 65'535);
  if (colon == std::string_view::npos || !port || (!is_v4 && inet_pton(AF_INET6, host.c_str(), &v6) != 1))
    return std::unexpected("is not an IP address and a port, like 127.0.0.1:8420 or [::1]:8420");
  return Endpoint{host, static_cast<std::uint16_t>(*port),
                  is_v4 ? host.starts_with("127.") : IN6_IS_ADDR_LOOPBACK(&v6) != 0};
}

const NetModule& net_module() {
  static const auto* const module = static_cast<const NetModule*>(load_plugin("net"));
  return *module;
}

}  // namespace clearday::net
