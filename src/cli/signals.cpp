#include "cli/signals.h"

#include <atomic>
#include <csignal>
#include <thread>

#include "core/file.h"

namespace clearday::cli {
namespace {

std::atomic<std::stop_source*> asked_first = nullptr;

}  // namespace

void clean_up_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    // One that nohup has turned off stays off.
    if (signal != SIGHUP || current.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    if (std::stop_source* source = asked_first; source != nullptr) {
      source->request_stop();
      sigwait(&signals, &signal);
    }
    abandon_staged_files();
    std::signal(signal, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(signal);
  }).detach();
  // So that a limit on file size fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

std::stop_token stop_on_first_signal() {
  static std::stop_source source;
  asked_first = &source;
  return source.get_token();
}

}  // namespace clearday::cli
