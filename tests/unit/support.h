#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "core/file.h"

namespace clearday::testing {

/// A folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = (std::filesystem::temp_directory_path() / "clearday-test-XXXXXX").string();
    path_ = mkdtemp(name.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const Path& path() const { return path_; }

  Path write(const std::string& name, std::string_view text) const {
    File::create(path_ / name).append(text);
    return path_ / name;
  }

 private:
  Path path_;
};

inline std::string read_file(const Path& path) { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

/// Names its seed in any failure while it lives.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed), trace_(__FILE__, __LINE__, "seed " + std::to_string(seed)) {}

  std::size_t below(std::size_t limit) { return engine_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::string text(std::string_view alphabet, std::size_t size) {
    std::string result;
    while (result.size() < size) result += alphabet[below(alphabet.size())];
    return result;
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    std::ranges::shuffle(values, engine_);
  }

 private:
  std::mt19937_64 engine_;
  ::testing::ScopedTrace trace_;
};

}  // namespace clearday::testing
