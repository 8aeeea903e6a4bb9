#include "server/serve.h"

#include <sys/resource.h>

#include <csignal>

#include "cli/signals.h"
#include "core/number_text.h"
#include "core/time_text.h"
#include "server/api.h"
#include "server/log.h"
#include "server/openapi.h"
#include "server/sql_service.h"

namespace clearday::server {
namespace {

using cli::Invocation;

/// A sandbox's clock starts at --now, and runs on.
Clock running_clock(const Invocation& given) {
  if (!given.has("--now")) return given.clock();
  return [fixed = given.clock(), start = std::chrono::steady_clock::now()](const BookSettings& settings) {
    return fixed(settings) + Duration{std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count()};
  };
}

ServerSettings settings_from(const Invocation& given) {
  ServerSettings settings{
      .address = given.address(Access::write),
      .replica = given.or_environment("--read-db", "CLEARDAY_READ_DB"),
      .clock = running_clock(given),
      .wait = given.span("--wait", 10 * second),
      .query_time = given.span("--query-timeout", minute),
      .most_upload_bytes = given.parsed("--max-upload", parse_byte_size).value_or(std::uint64_t{64} << 30),
      .poll = given.span("--poll", second),
      .started = system_time()};
  settings.address.credential = {.own_name = std::string(server_name)};
  if (const std::string url = given.or_environment("--webhook", "CLEARDAY_WEBHOOK"); !url.empty())
    settings.webhook = net::net_module().webhook(url, cli::environment("CLEARDAY_WEBHOOK_SECRET"));
  return settings;
}

net::ListenOptions listening_on(const net::Endpoint& endpoint, const Invocation& given) {
  if (given.has("--tls-cert") != given.has("--tls-key"))
    throw Error(Code::bad_usage, "give both --tls-cert and --tls-key");
  if (!endpoint.is_loopback && !given.has("--tls-cert") && !given.has("--behind-proxy"))
    throw Error(Code::bad_usage,
                "on {} tokens would cross the network in the clear; give --tls-cert and --tls-key, or --behind-proxy "
                "if a proxy does TLS",
                endpoint.host);
  const auto most =
      given.parsed("--max-connections", [](std::string_view text) { return parse_integer(text, 1, 20'000); });
  return {endpoint,
          given.has("--tls-cert") ? std::optional(net::Tls{given.value("--tls-cert"), given.value("--tls-key")})
                                  : std::nullopt,
          static_cast<std::size_t>(most.value_or(1000)), given.span("--timeout", 30 * second)};
}

std::optional<net::ListenOptions> flight_options(const Invocation& given, net::Endpoint http) {
  if (given.has("--no-flight") && given.has("--flight"))
    throw Error(Code::bad_usage, "give either --flight or --no-flight");
  if (given.has("--no-flight")) return std::nullopt;
  if (http.port != 0) ++http.port;
  return listening_on(given.parsed("--flight", net::Endpoint::parse).value_or(http), given);
}

std::string url_of(std::string_view scheme, net::ListenOptions options, const net::Listener& listener) {
  options.endpoint.port = listener.port();
  return fmt::format("{}://{}", scheme, options.endpoint.text());
}

void prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

/// What is cut off is safe: nothing was acknowledged for it, and its job goes to the next worker.
std::jthread exit_after(Duration time) {
  return std::jthread([time](const std::stop_token& stop) {
    if (!sleep_unless_stopped(stop, time)) return;
    log_message(Level::warning, "stopped", "some work did not end in time, and was cut off");
    abandon_staged_files();
    std::_Exit(0);
  });
}

cli::Status serve(const Invocation& given) {
  const net::ListenOptions http = listening_on(
      given.parsed("--listen", net::Endpoint::parse).value_or(net::Endpoint{"127.0.0.1", 8420, true}), given);
  const std::optional<net::ListenOptions> flight = flight_options(given, http.endpoint);
  const Duration drain_time = given.span("--drain", 30 * second);
  Service service(settings_from(given));
  service.readers.use([](Book& book) {
    book.check_home();
    if (read_users(book.database()).empty())
      throw Error(Code::bad_usage,
                  "the server always needs a token, and the book has no users; add one with: clearday users add NAME "
                  "--role admin");
  });
  prepare_process();
  const std::stop_token stop = cli::stop_on_first_signal();

  RequestJobs jobs(service);
  Background background(service, jobs);
  Api api(service, jobs, background);
  const auto listener = net::net_module().listen(http, {[&](net::HttpRequest& request) { return api.answer(request); },
                                                        [&](const Error& error) { return api.refuse(error); }});
  const auto flight_listener = flight ? flight::flight_module().listen(*flight, sql_service(service)) : nullptr;
  cli::Object addresses = cli::Object().add("http", url_of(http.tls ? "https" : "http", http, *listener));
  if (flight) addresses.add("flight", url_of(flight->tls ? "grpc+tls" : "grpc", *flight, *flight_listener));
  log(Level::info, "listening", addresses);
  background.start(!given.has("--no-worker"));

  while (sleep_unless_stopped(stop, hour)) {
  }
  log(Level::info, "draining");
  const std::jthread watchdog = exit_after(drain_time);
  {
    const std::jthread beside([&] {
      if (flight_listener) flight_listener->drain();
    });
    listener->drain();
  }
  background.stop();
  log(Level::info, "stopped");
  return cli::Status::done;
}

cli::Command serve_command() {
  using enum cli::Option::Use;
  return {"serve", "Run the API, the console, Flight SQL, the scheduler and a worker", "--home book",
          cli::Options{
              {"--listen", "HOST:PORT", "For the API and the console (default: 127.0.0.1:8420)"},
              {"--flight", "HOST:PORT", "For Flight SQL (default: the next port)"},
              {"--no-flight", "", "Serve no Flight SQL", flag},
              {"--no-worker", "", "Leave the scheduler and its jobs to clearday worker", flag},
              {"--tls-cert", "FILE", "The certificate and its chain, in PEM"},
              {"--tls-key", "FILE", "Its private key"},
              {"--behind-proxy", "", "A proxy does TLS, so any address may go without", flag},
              {"--webhook", "URL",
               "Where to send alerts (default: $CLEARDAY_WEBHOOK), signed with $CLEARDAY_WEBHOOK_SECRET"},
              {"--max-connections", "N", "The most that are open at once (default: 1000)"},
              {"--max-upload", "SIZE", "The largest file to take (default: 64G)"},
              {"--timeout", "DURATION", "How long to wait for a silent client (default: 30s)"},
              {"--wait", "DURATION", "How long a request waits for the book's lock, or for its job (default: 10s)"},
              {"--query-timeout", "DURATION", "The longest that SQL may take (default: 60s)"},
              {"--drain", "DURATION", "How long to let work end after SIGTERM (default: 30s)"},
              {"--poll", "DURATION", "How often to look for jobs (default: 1s)"}} +
              cli::book_options(),
          serve};
}

}  // namespace

std::vector<cli::Command> with_server_commands(std::vector<cli::Command> commands) {
  commands.push_back(serve_command());
  commands.push_back({"openapi", "Print the OpenAPI file of the server", "> openapi.json", {}, [](const Invocation&) {
                        cli::print(openapi_text());
                        return cli::Status::done;
                      }});
  return commands;
}

}  // namespace clearday::server
