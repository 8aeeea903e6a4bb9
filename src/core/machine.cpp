#include "core/machine.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <filesystem>
#include <fstream>
#include <new>
#include <string>
#include <thread>
#include <vector>

namespace clearday {
namespace {

/// This process's control group and those above it, each of which may set a limit.
std::vector<std::filesystem::path> control_groups() {
  std::vector<std::filesystem::path> groups = {"/sys/fs/cgroup"};
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (!line.starts_with("0::/")) continue;
    for (const std::filesystem::path& part : std::filesystem::path(line.substr(4)))
      groups.push_back(groups.back() / part);
  }
  return groups;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  auto cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                                   : std::thread::hardware_concurrency();
  for (const std::filesystem::path& group : control_groups()) {
    unsigned quota = 0;
    unsigned period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period) cores = std::min(cores, (quota + period - 1) / period);
  }
  return std::max(cores, 1U);
}

std::uint64_t usable_memory_bytes() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  }
  for (const std::filesystem::path& group : control_groups()) {
    for (const char* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(group / file) >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

void write_in_order(unsigned workers, std::size_t parts,
                    const std::function<void(std::size_t part, std::string& text)>& make,
                    const std::function<void(std::string_view)>& write) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::condition_variable_any turn;
  std::size_t written = 0;
  run_workers(workers, [&](unsigned /*worker*/, const std::stop_token& stop) {
    std::string text;
    for (std::size_t part = next++; part < parts; part = next++) {
      text.clear();
      make(part, text);
      std::unique_lock lock(mutex);
      if (!turn.wait(lock, stop, [&] { return written == part; })) return;
      write(text);
      ++written;
      turn.notify_all();
    }
  });
}

void prefer_huge_pages(void* start, std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, start, size) != nullptr)
    madvise(start, size - (size % huge_page), MADV_HUGEPAGE);
}

std::string process_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}:{}", host.data(), getpid());
}

Instant system_time() {
  return {std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count()};
}

bool sleep_unless_stopped(const std::stop_token& stop, Duration time) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  return !never.wait_for(lock, stop, std::chrono::nanoseconds(time.ns), [&] { return stop.stop_requested(); });
}

void run_workers(unsigned workers, const std::function<void(unsigned, std::stop_token)>& work) {
  std::stop_source stop;  // NOLINT(misc-const-correctness): request_stop is const only in libstdc++.
  std::exception_ptr first_error;
  const auto guarded = [&](unsigned worker) {
    try {
      work(worker, stop.get_token());
    } catch (...) {
      if (stop.request_stop()) first_error = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned worker = 1; worker < workers; ++worker) threads.emplace_back(guarded, worker);
    guarded(0);
  }
  if (first_error) std::rethrow_exception(first_error);
}

Region::Region(std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, size, MADV_HUGEPAGE);
  bytes_ = {static_cast<char*>(start), size};
}

Region::~Region() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace clearday
