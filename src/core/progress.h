#pragma once

#include <atomic>
#include <cstdint>

namespace clearday {

/// How far a long job has come. The job writes it, and a front may read it from another thread.
struct Progress {
  std::atomic<const char*> step = nullptr;
  std::atomic<std::uint64_t> done = 0;
  /// Zero if it is not known.
  std::atomic<std::uint64_t> total = 0;

  /// `name` is a literal.
  void begin(const char* name, std::uint64_t size) {
    done = 0;
    total = size;
    step = name;
  }
};

}  // namespace clearday
