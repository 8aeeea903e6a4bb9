#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "net/module.h"

namespace clearday::net {
namespace {

bool wait_for(int descriptor, short event, Deadline deadline, int stop = -1) {
  std::array<pollfd, 2> watched = {pollfd{descriptor, event, 0}, pollfd{stop, POLLIN, 0}};
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    if (poll(watched.data(), watched.size(), static_cast<int>(left.count())) >= 0) return watched[0].revents != 0;
  }
}

}  // namespace

Socket::Socket(int descriptor, ssl_ctx_st* tls)
    : descriptor_(descriptor), tls_(tls != nullptr ? SSL_new(tls) : nullptr, SSL_free) {
  if (tls == nullptr) return;
  ensure(tls_ && SSL_set_fd(tls_.get(), descriptor) == 1, "there is memory for a TLS session");
  // The first read or write makes the handshake.
  SSL_set_accept_state(tls_.get());
}

Socket::~Socket() {
  if (tls_ && SSL_is_init_finished(tls_.get()) != 0) SSL_shutdown(tls_.get());
  close(descriptor_);
}

bool Socket::wait_for_input(Deadline deadline, int stop) const {
  return (tls_ && SSL_has_pending(tls_.get()) != 0) || wait_for(descriptor_, POLLIN, deadline, stop);
}

short Socket::event_after(std::int64_t result, short plain_event) const {
  if (!tls_ && result < 0 && (errno == EAGAIN || errno == EINTR)) return plain_event;
  const int reason = tls_ ? SSL_get_error(tls_.get(), static_cast<int>(result)) : SSL_ERROR_SYSCALL;
  if (reason == SSL_ERROR_WANT_READ) return POLLIN;
  if (reason == SSL_ERROR_WANT_WRITE) return POLLOUT;
  throw Disconnected();
}

std::size_t Socket::read_some(std::span<char> into, Deadline deadline) {
  for (;;) {
    const std::int64_t got = tls_ ? SSL_read(tls_.get(), into.data(), static_cast<int>(into.size()))
                                  : recv(descriptor_, into.data(), into.size(), 0);
    if (got > 0) return static_cast<std::size_t>(got);
    if (!wait_for(descriptor_, event_after(got, POLLIN), deadline))
      throw Error(Code::timeout, "the request came too slowly");
  }
}

void Socket::write(std::string_view bytes, Duration longest_stall) {
  while (!bytes.empty()) {
    const std::size_t size = std::min<std::size_t>(bytes.size(), 1 << 20);
    const std::int64_t sent = tls_ ? SSL_write(tls_.get(), bytes.begin(), static_cast<int>(size))
                                   : send(descriptor_, bytes.begin(), size, MSG_NOSIGNAL);
    if (sent > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else if (!wait_for(descriptor_, event_after(sent, POLLOUT), deadline_in(longest_stall))) {
      throw Disconnected();
    }
  }
}

void Socket::discard_input(Deadline deadline) const {
  shutdown(descriptor_, SHUT_WR);
  std::array<char, 65'536> ignored{};
  while (wait_for(descriptor_, POLLIN, deadline) && recv(descriptor_, ignored.data(), ignored.size(), 0) > 0) {
  }
}

}  // namespace clearday::net
