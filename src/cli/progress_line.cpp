#include "cli/progress_line.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "cli/output.h"
#include "core/machine.h"

namespace clearday::cli {
namespace {

std::string describe(const Progress& progress) {
  const char* step = progress.step;
  const std::uint64_t total = progress.total;
  if (step == nullptr) return "";
  if (total == 0) return fmt::format("{}...", step);
  const std::uint64_t percent = std::min<std::uint64_t>(100, 100 * progress.done / total);
  return fmt::format("{} [{:<25}] {}%", step, std::string(percent / 4, '#'), percent);
}

void paint(const std::stop_token& stop, const Progress& progress) {
  bool painted = false;
  while (sleep_unless_stopped(stop, (painted ? 100 : 300) * millisecond)) {
    std::fputs(fmt::format("\r{}\x1b[K", describe(progress)).c_str(), stderr);
    painted = true;
  }
  if (painted) std::fputs("\r\x1b[K", stderr);
}

}  // namespace

ProgressLine::ProgressLine() {
  if (isatty(STDERR_FILENO) != 0 && !Capture::is_on()) painter_ = std::jthread(paint, std::cref(progress_));
}

}  // namespace clearday::cli
