// What the module's files give each other.
#pragma once

#include <chrono>
#include <span>
#include <stop_token>

#include "net/net.h"

struct ssl_st;      // NOLINT(readability-identifier-naming): OpenSSL's.
struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's.

namespace clearday::net {

using Deadline = std::chrono::steady_clock::time_point;
inline Deadline deadline_in(Duration time) {
  return std::chrono::steady_clock::now() + std::chrono::nanoseconds(time.ns);
}

/// One connection, with or without TLS. No call waits past its deadline.
class Socket {
 public:
  Socket(int descriptor, ssl_ctx_st* tls);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  /// False if nothing has come by then, or once `stop` is readable.
  bool wait_for_input(Deadline deadline, int stop) const;
  /// Refuses with Code::timeout.
  std::size_t read_some(std::span<char> into, Deadline deadline);
  void write(std::string_view bytes, Duration longest_stall);
  /// To close with input unread would reset the connection, and the other side might never see the answer.
  void discard_input(Deadline deadline) const;

 private:
  /// What poll is to wait for after a call that gave `result`.
  short event_after(std::int64_t result, short plain_event) const;

  int descriptor_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
};

struct Stop {
  std::stop_token token;
  /// Becomes readable at the same time.
  int descriptor = -1;
};

/// Answers requests until the connection ends, or it is asked to stop and has none in hand.
void serve_connection(Socket& socket, const HttpService& service, Duration timeout, const Stop& stop);
void refuse_connection(Socket& socket, const HttpResponse& response);

Webhook checked_webhook(const std::string& url, std::string_view secret);
void deliver_webhook(const Webhook& webhook, std::string_view id, Instant now, const std::string& body);

}  // namespace clearday::net
