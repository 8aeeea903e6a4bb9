#pragma once

#include <unistd.h>

#include <cstdint>
#include <fstream>

namespace clearday {

/// Of this process.
inline std::uint64_t resident_memory_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace clearday
