#pragma once

#include <thread>

#include "core/progress.h"

namespace clearday::cli {

/// While it lives, shows a job's progress on standard error, if that is a terminal and the job is not quick.
class ProgressLine {
 public:
  ProgressLine();

  Progress& progress() { return progress_; }

 private:
  Progress progress_;
  std::jthread painter_;
};

/// Runs `job`, which takes a Progress, under a ProgressLine.
template <class Job>
auto with_progress(Job job) {
  ProgressLine line;
  return job(line.progress());
}

}  // namespace clearday::cli
