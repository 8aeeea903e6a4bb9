// Which rows of a piece may have a key. This is a stored format.
//
// A key's fingerprint is the top 52 bits of its XXH3. The top 10 of those choose a bucket. A file holds where each
// bucket starts, as 1,025 numbers of 32 bits, and then a word for each row that has a key: the other 42 bits above the
// row's number. Keys are always compared in full afterwards, so two that share a fingerprint cost only time.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/file.h"

namespace clearday {

/// The same in every process and release.
std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed = 0);

using Fingerprint = std::uint64_t;
inline Fingerprint fingerprint_of(std::string_view key) { return stable_hash(key) >> 12; }

inline constexpr std::size_t most_piece_rows = std::size_t{1} << 22;

class KeyIndexWriter {
 public:
  KeyIndexWriter();

  void add(std::string_view key, std::uint32_t row);
  /// It is then empty again.
  void write_to(const Sink& sink);

 private:
  std::vector<std::vector<std::uint64_t>> buckets_;
};

struct KeySearch {
  /// The keys that are wanted: all that these indexes have, and these.
  std::vector<Path> wanted_from;
  std::vector<Fingerprint> wanted;
  std::vector<Path> searched;
};

struct KeysFound {
  /// For each index that was searched, in order.
  std::vector<std::vector<std::uint32_t>> rows;
  /// Those that any of them has, in order.
  std::vector<Fingerprint> fingerprints;
};

/// Reads only the buckets in which something is wanted.
KeysFound search_indexes(const KeySearch& search, unsigned workers);

}  // namespace clearday
