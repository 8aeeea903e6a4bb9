// HTTP/1.1 on one connection, with Beast's parser.
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

#include "core/text.h"
#include "net/module.h"

namespace clearday::net {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t piece_bytes = 65'536;
constexpr std::uint32_t most_header_bytes = 32'768;
constexpr Duration longest_idle = 75 * second;
constexpr Duration longest_linger = 2 * second;
/// A body has the timeout, and this much more for each byte: 16 kB a second is enough.
constexpr Duration time_per_byte{62'500};

struct Connection {
  Socket& socket;
  Duration timeout;
  boost::beast::flat_buffer input;
  std::unique_ptr<std::array<char, piece_bytes>> piece =
      std::make_unique_for_overwrite<std::array<char, piece_bytes>>();
};

class Request final : public HttpRequest {
 public:
  explicit Request(Connection& connection) : connection_(connection) {
    parser_.header_limit(most_header_bytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    const Deadline deadline = deadline_in(connection.timeout);
    while (!parser_.is_header_done()) advance(deadline);
  }

  bool is_head() const { return parser_.get().method() == http::verb::head; }
  bool is_whole() const { return parser_.is_done(); }
  bool keeps_alive() const { return parser_.keep_alive() && parser_.get().version() == 11; }

  std::string_view method() const override {
    return is_head() ? "GET" : std::string_view(parser_.get().method_string());
  }
  std::string_view target() const override { return parser_.get().target(); }

  std::optional<std::string_view> header(std::string_view name) const override {
    const auto found = parser_.get().find(name);
    return found != parser_.get().end() ? std::optional<std::string_view>(found->value()) : std::nullopt;
  }

  void read_body(std::uint64_t most_bytes, const Sink& take) override {
    const auto check = [&](std::uint64_t bytes) {
      if (bytes > most_bytes)
        throw Error(Code::too_large, "this route takes a body of at most {} bytes", grouped(most_bytes));
    };
    check(parser_.content_length().value_or(0));
    if (!is_whole() && equal_ignoring_case(header("Expect").value_or(""), "100-continue"))
      connection_.socket.write("HTTP/1.1 100 Continue\r\n\r\n", connection_.timeout);
    Deadline deadline = deadline_in(connection_.timeout);
    for (std::uint64_t total = 0; !is_whole();) {
      http::buffer_body::value_type& body = parser_.get().body();
      body.data = connection_.piece->data();
      body.size = piece_bytes;
      advance(deadline);
      const std::size_t size = piece_bytes - body.size;
      check(total += size);
      take({connection_.piece->data(), size});
      deadline = std::min(deadline + std::chrono::nanoseconds(time_per_byte.ns) * static_cast<std::int64_t>(size),
                          deadline_in(connection_.timeout));
    }
  }

 private:
  void advance(Deadline deadline) {
    boost::beast::flat_buffer& input = connection_.input;
    boost::beast::error_code failure = http::error::need_more;
    if (input.size() > 0) input.consume(parser_.put(input.data(), failure));
    if (failure == http::error::need_more && input.size() <= most_header_bytes) {
      const auto room = input.prepare(piece_bytes);
      input.commit(connection_.socket.read_some({static_cast<char*>(room.data()), room.size()}, deadline));
    } else if (failure == http::error::header_limit || failure == http::error::need_more) {
      throw Error(Code::too_large, "a request's address and headers are at most {} bytes", grouped(most_header_bytes));
    } else if (failure && failure != http::error::need_buffer) {
      throw Error(Code::bad_usage, "this is not an HTTP/1.1 request: {}", failure.message());
    }
  }

  Connection& connection_;
  http::request_parser<http::buffer_body> parser_;
};

enum class Sending : std::uint8_t { all, header_only };

void send(Socket& socket, const HttpResponse& response, bool is_last, Sending sending, Duration timeout) {
  const std::uint64_t file_bytes = response.file ? response.file->size().value_or(0) : 0;
  std::string text =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}", response.status,
                  std::string_view(http::obsolete_reason(static_cast<http::status>(response.status))),
                  response.content_type, file_bytes + response.body.size(), is_last ? "Connection: close\r\n" : "");
  for (const auto& [name, value] : response.headers) text.append(name).append(": ").append(value).append("\r\n");
  text += "\r\n";
  for (std::uint64_t at = 0; response.file && sending == Sending::all && at < file_bytes; at += text.size()) {
    socket.write(text, timeout);
    text.resize(std::min<std::uint64_t>(4 * piece_bytes, file_bytes - at));
    response.file->read_at(at, text);
  }
  if (sending == Sending::all) text += response.body;
  socket.write(text, timeout);
}

}  // namespace

void refuse_connection(Socket& socket, const HttpResponse& response) {
  send(socket, response, true, Sending::all, longest_linger);
  socket.discard_input(deadline_in(longest_linger));
}

void serve_connection(Socket& socket, const HttpService& service, Duration timeout, const Stop& stop) {
  Connection connection{socket, timeout};
  try {
    for (Duration patience = timeout;; patience = longest_idle) {
      if (connection.input.size() == 0 && !socket.wait_for_input(deadline_in(patience), stop.descriptor)) return;
      Request request(connection);
      const HttpResponse response = service.answer(request);
      const bool is_last = !request.is_whole() || !request.keeps_alive() || stop.token.stop_requested();
      send(socket, response, is_last, request.is_head() ? Sending::header_only : Sending::all, timeout);
      if (!request.is_whole()) socket.discard_input(deadline_in(longest_linger));
      if (is_last) return;
    }
  } catch (const Error& error) {
    if (is_refusal(error.code())) refuse_connection(socket, service.refuse(error));
  }
}

}  // namespace clearday::net
