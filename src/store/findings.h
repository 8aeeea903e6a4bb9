#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/text.h"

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

  Findings& operator+=(const Findings& other) {
    first.append_range(other.first);
    first.resize(std::min(first.size(), most_shown));
    count += other.count;
    return *this;
  }

  /// One indented line for each, each after a newline.
  std::string describe() const {
    std::string text;
    for (const std::string& finding : first) text += "\n  " + finding;
    if (count > first.size()) text += fmt::format("\n  ... and {} more", grouped(count - first.size()));
    return text;
  }
};

}  // namespace clearday
