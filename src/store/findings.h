#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

namespace clearday {

/// What a check of the book found wrong: the first few in words, and a count of all.
struct Findings {
  static constexpr std::size_t most_shown = 20;

  std::vector<std::string> first;
  std::uint64_t count = 0;

  template <class... Args>
  void add(fmt::format_string<Args...> message, Args&&... args) {
    if (count++ < most_shown) first.push_back(fmt::format(message, std::forward<Args>(args)...));
  }
};

}  // namespace clearday
