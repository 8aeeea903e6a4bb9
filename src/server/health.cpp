#include "server/health.h"

#include <sys/resource.h>
#include <unistd.h>

#include <ranges>

#include "core/resident.h"
#include "server/log.h"

namespace clearday::server {
namespace {

/// With less, a commit or a file may not fit.
constexpr std::uintmax_t least_free_bytes = std::uintmax_t{64} << 20;

bool works(const std::function<void()>& attempt) {
  try {
    attempt();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

std::int64_t last_link_of_replica(Service& service) {
  const Slots::Held slot = service.commands.take(service.settings.wait);
  Database replica = BookAddress{.url = service.settings.replica}.connect(Access::read);
  return last_link(replica);
}

std::map<std::string_view, bool> components_of(Service& service) {
  const Path& home = service.settings.address.home;
  std::error_code unknown;
  const std::uintmax_t free_bytes = std::filesystem::space(home, unknown).available;
  std::map<std::string_view, bool> up = {
      {"database", works([&] { service.readers.use([](Book& book) { last_link(book.database()); }); })},
      {"folder", !unknown && is_claimed(home) && access(home.c_str(), W_OK) == 0 && free_bytes >= least_free_bytes}};
  if (!service.settings.replica.empty()) up["replica"] = works([&] { last_link_of_replica(service); });
  return up;
}

void add_process(Metrics& metrics, const ServerSettings& settings) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto time_of = [](const timeval& time) { return time.tv_sec * second + Duration{time.tv_usec * 1000}; };
  metrics.counter("process_cpu_seconds_total", "Processor time")
      .add({}, time_of(usage.ru_utime) + time_of(usage.ru_stime));

  metrics.gauge("process_resident_memory_bytes", "Memory in use").add({}, resident_memory_bytes());
  metrics.gauge("process_open_fds", "Open files and connections")
      .add({}, std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")));
  metrics.gauge("process_max_fds", "The limit on those").add({}, sysconf(_SC_OPEN_MAX));
  metrics.gauge("process_start_time_seconds", "When the server started").add({}, settings.started.ns / second.ns);
  std::error_code unknown;
  const std::filesystem::space_info disk = std::filesystem::space(settings.address.home, unknown);
  if (unknown) return;
  metrics.gauge("clearday_disk_size_bytes", "Of the disk of the book's folder").add({}, disk.capacity);
  metrics.gauge("clearday_disk_free_bytes", "What is free of it").add({}, disk.available);
}

void add_consumer_lag(Metrics& metrics, Service& service, Book& book, const Committer& committer) {
  std::map<std::string_view, std::int64_t> lags = {{"worker", 0},
                                                   {request_job_kind, 0},
                                                   {webhook_job_kind, 0},
                                                   {"ledger", static_cast<std::int64_t>(committer.waiting())}};
  book.database().query(
      "SELECT kind, count(*) FROM jobs WHERE due <= $1 GROUP BY kind", {book.now()}, [&](const ResultRow& row) {
        lags.at(row.text(0) == request_job_kind || row.text(0) == webhook_job_kind ? row.text(0) : "worker") +=
            row.integer(1);
      });
  if (!service.settings.replica.empty())
    works([&] {
      lags["replica"] = std::max<std::int64_t>(0, last_link(book.database()) - last_link_of_replica(service));
    });
  metrics.gauge("clearday_consumer_lag",
                "What each consumer has yet to take: jobs that are due, postings, or links of the chain");
  for (const auto& [consumer, lag] : lags) metrics.add({{"consumer", consumer}}, lag);
}

}  // namespace

void RequestCounts::count(std::string_view route, int status, Duration time) {
  const std::scoped_lock lock(mutex_);
  OfRoute& counts = routes_[route];
  ++counts.by_status[status];
  ++counts.by_time[static_cast<std::size_t>(std::ranges::lower_bound(bounds, time) - bounds.begin())];
  counts.total = counts.total + time;
}

void RequestCounts::add_to(Metrics& metrics) const {
  const std::scoped_lock lock(mutex_);
  metrics.counter("clearday_http_requests_total", "Answers by route and status");
  for (const auto& [route, counts] : routes_) {
    for (const auto& [status, count] : counts.by_status)
      metrics.add({{"route", route}, {"status", std::to_string(status)}}, count);
  }
  metrics.histogram("clearday_http_request_duration_seconds", "From a request's header to its answer");
  for (const auto& [route, counts] : routes_) {
    std::uint64_t so_far = 0;
    for (std::size_t bucket = 0; bucket <= bounds.size(); ++bucket)
      metrics.add(
          {{"route", route}, {"le", bucket < bounds.size() ? to_string(normalized({bounds[bucket].ns, 9})) : "+Inf"}},
          so_far += counts.by_time[bucket], "_bucket");
    metrics.add({{"route", route}}, counts.total, "_sum");
    metrics.add({{"route", route}}, so_far, "_count");
  }
}

Answer readiness(Service& service) {
  cli::Object components;
  bool is_ready = true;
  for (const auto& [name, is_up] : components_of(service)) {
    components.add_flag(name, is_up);
    is_ready = is_ready && is_up;
  }
  return {.status = is_ready ? 200 : 503,
          .body = cli::Object().add("status", is_ready ? "ready" : "not_ready").add("components", components).text() +
                  '\n'};
}

Answer metrics_of(Service& service, const RequestCounts& requests, const Committer& committer,
                  const Background& background) {
  Metrics metrics;
  add_process(metrics, service.settings);
  requests.add_to(metrics);
  metrics.counter("clearday_group_commits_total", "Commits of postings from the API").add({}, committer.commits());
  std::map<std::string_view, bool> up = components_of(service);
  up["worker"] = background.is_healthy();
  if (up["database"]) {
    const Slots::Held slot = service.commands.take(service.settings.wait);
    Book book(service.settings.address, Access::read, service.settings.clock);
    const Transaction snapshot = book.snapshot();
    add_book_metrics(book, metrics);
    add_consumer_lag(metrics, service, book, committer);
    if (service.settings.webhook)
      up["webhook"] = std::ranges::all_of(open_jobs(book.database(), webhook_job_kind),
                                          [](const Job& job) { return job.failures == 0; });
  }
  metrics.gauge("clearday_component_up", "Whether each thing that the server depends on works");
  for (const auto& [component, is_up] : up) metrics.add({{"component", component}}, is_up ? 1 : 0);
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics.text()};
}

}  // namespace clearday::server
