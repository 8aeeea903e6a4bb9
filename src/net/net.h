// Start here. HTTP in both directions. Its libraries are in a module, which only `serve` loads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/file.h"

namespace clearday::net {

struct Endpoint {
  /// An IPv4 or IPv6 address.
  std::string host;
  /// With 0, the system chooses.
  std::uint16_t port = 0;
  bool is_loopback = false;

  /// Like 127.0.0.1:8420, localhost:8420 or [::1]:8420.
  static Parsed<Endpoint> parse(std::string_view text);
  std::string text() const { return fmt::format("{}:{}", host.contains(':') ? '[' + host + ']' : host, port); }
};

/// PEM files.
struct Tls {
  Path certificate;
  Path key;
};

struct ListenOptions {
  Endpoint endpoint;
  std::optional<Tls> tls;
  std::size_t most_connections = 0;
  /// For a request's header, and for each wait on the other side.
  Duration timeout;
};

class Listener {
 public:
  virtual ~Listener() = default;

  virtual std::uint16_t port() const = 0;
  /// Takes no more requests, and waits for those that it has.
  virtual void drain() = 0;
};

/// The other side has gone, or stopped reading, so there is nobody to answer.
struct Disconnected : std::exception {};

class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  /// HEAD is given as GET.
  virtual std::string_view method() const = 0;
  virtual std::string_view target() const = 0;
  /// Nothing if it is not there.
  virtual std::optional<std::string_view> header(std::string_view name) const = 0;
  /// Refuses with Code::too_large or Code::timeout.
  virtual void read_body(std::uint64_t most_bytes, const Sink& take) = 0;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  /// Their values are printable ASCII.
  std::vector<std::pair<std::string_view, std::string>> headers;
  /// Its content is sent before `body`.
  std::optional<File> file;
};

/// Both are called from many threads.
struct HttpService {
  std::function<HttpResponse(HttpRequest&)> answer;
  /// For a connection that never got as far as a request.
  std::function<HttpResponse(const Error&)> refuse;
};

/// As standardwebhooks.com specifies them.
struct Webhook {
  std::string url;
  /// The bytes of the secret.
  std::string key;
};

struct NetModule {
  std::unique_ptr<Listener> (*listen)(const ListenOptions&, HttpService);
  /// Refuses a bad address or secret.
  Webhook (*webhook)(const std::string& url, std::string_view secret);
  /// Fails with Code::storage unless the receiver answers 2xx.
  void (*deliver)(const Webhook&, std::string_view id, Instant now, const std::string& body);
};

const NetModule& net_module();

}  // namespace clearday::net
