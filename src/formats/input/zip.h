#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/bytes.h"

struct zip;  // NOLINT(readability-identifier-naming): libzip's.

namespace clearday {

/// A copy shares the open archive. Only one thread at a time may read from it.
class ZipArchive {
 public:
  static constexpr std::size_t most_members = 10'000;

  static bool starts(std::string_view head) { return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06"); }

  explicit ZipArchive(Input input);

  const std::string& name() const { return name_; }

  struct Member {
    /// Bytes that are not UTF-8 are replaced, so two members may have one name.
    std::string name;
    std::uint64_t index;
  };

  /// Folders, and the files that macOS adds, are left out.
  const std::vector<Member>& members() const { return members_; }
  bool has(std::string_view name) const;

  /// Its checksum is checked when its end is read.
  Input open(const Member& member) const;
  Input open(std::string_view name) const;

 private:
  std::string name_;
  std::uint64_t size_ = 0;
  std::shared_ptr<zip> archive_;
  std::vector<Member> members_;
};

}  // namespace clearday
