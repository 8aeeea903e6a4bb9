// A thread for each connection, since all that a request does waits for a database or a disk.
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "net/module.h"

namespace clearday::net {
namespace {

/// Past the limit by this many, a connection is closed with no answer.
constexpr std::size_t most_being_refused = 256;

using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

TlsContext context_for(const std::optional<Tls>& tls) {
  TlsContext context(tls ? SSL_CTX_new(TLS_server_method()) : nullptr, SSL_CTX_free);
  if (!tls) return context;
  if (!context || SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION) != 1 ||
      SSL_CTX_use_certificate_chain_file(context.get(), tls->certificate.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(context.get(), tls->key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    throw Error(Code::bad_usage, "{} and {} are not a certificate and its key in PEM: {}", tls->certificate.string(),
                tls->key.string(), reason != nullptr ? reason : "one cannot be read");
  }
  return context;
}

int bound_to(const Endpoint& endpoint) {
  const addrinfo wanted{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> address(nullptr, freeaddrinfo);
  const int status =
      getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &wanted, std::out_ptr(address));
  ensure(status == 0, "an endpoint is an address");
  const int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const int on = 1;
  if (descriptor < 0 || setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
      bind(descriptor, address->ai_addr, address->ai_addrlen) != 0 || listen(descriptor, 4096) != 0)
    throw Error(Code::storage, "cannot listen on {}: {}; choose another address with --listen", endpoint.text(),
                std::generic_category().message(errno));
  return descriptor;
}

class HttpListener final : public Listener {
 public:
  HttpListener(const ListenOptions& options, HttpService service)
      : options_(options),
        service_(std::move(service)),
        tls_(context_for(options.tls)),
        descriptor_(bound_to(options.endpoint)),
        acceptor_([this](const std::stop_token& stop) { accept_all({stop, stop_descriptor_}); }) {}

  ~HttpListener() override {
    drain();
    close(stop_descriptor_);
  }

  std::uint16_t port() const override {
    // The port has the same place in both families.
    sockaddr_in6 address{};
    socklen_t size = sizeof address;
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
  }

  void drain() override {
    if (!acceptor_.request_stop()) return;
    eventfd_write(stop_descriptor_, 1);
    acceptor_.join();
    close(descriptor_);
    std::unique_lock lock(mutex_);
    one_closed_.wait(lock, [&] { return served_ + refused_ == 0; });
  }

 private:
  void accept_all(const Stop& stop) {
    std::array<pollfd, 2> watched = {pollfd{descriptor_, POLLIN, 0}, pollfd{stop.descriptor, POLLIN, 0}};
    while (!stop.token.stop_requested()) {
      poll(watched.data(), watched.size(), -1);
      const int accepted = accept4(descriptor_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
      if (accepted >= 0) {
        start(std::make_unique<Socket>(accepted, tls_.get()), stop);
      } else if (errno != EAGAIN) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    }
  }

  void start(std::unique_ptr<Socket> socket, const Stop& stop) {
    const std::scoped_lock lock(mutex_);
    const bool is_served = served_ < options_.most_connections;
    if (!is_served && refused_ >= most_being_refused) return;
    std::size_t& count = is_served ? served_ : refused_;
    try {
      std::thread([this, socket = std::move(socket), stop, is_served, &count] mutable {
        converse(*socket, is_served, stop);
        socket.reset();
        std::unique_lock ending(mutex_);
        --count;
        std::notify_all_at_thread_exit(one_closed_, std::move(ending));
      }).detach();
      ++count;
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): with no thread for it, it is closed.
    }
  }

  void converse(Socket& socket, bool is_served, const Stop& stop) const {
    try {
      is_served
          ? serve_connection(socket, service_, options_.timeout, stop)
          : refuse_connection(socket, service_.refuse(Error(Code::busy, "the server has its limit of {} connections",
                                                            options_.most_connections)));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody left to tell.
    }
  }

  ListenOptions options_;
  HttpService service_;
  TlsContext tls_;
  int descriptor_;
  int stop_descriptor_ = eventfd(0, EFD_CLOEXEC);
  std::mutex mutex_;
  std::condition_variable one_closed_;
  std::size_t served_ = 0;
  std::size_t refused_ = 0;
  std::jthread acceptor_;
};

}  // namespace
}  // namespace clearday::net

extern "C" const void* clearday_net_module() {
  using namespace clearday::net;
  static const NetModule module{[](const ListenOptions& options, HttpService service) -> std::unique_ptr<Listener> {
                                  return std::make_unique<HttpListener>(options, std::move(service));
                                },
                                checked_webhook, deliver_webhook};
  return &module;
}
