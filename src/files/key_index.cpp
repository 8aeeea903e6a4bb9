#include "files/key_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <boost/unordered/unordered_flat_set.hpp>
#include <mutex>
#include <ranges>

#include "core/error.h"
#include "core/machine.h"

namespace clearday {
namespace {

constexpr std::size_t buckets = 1024;
constexpr int row_bits = 22;
constexpr int kept_bits = 64 - row_bits;
/// What is wanted of one slab of buckets stays in a core's cache.
constexpr std::size_t wanted_per_slab = 32'768;

using Starts = std::array<std::uint32_t, buckets + 1>;

template <class T>
std::span<char> bytes_of(std::span<T> values) {
  return {reinterpret_cast<char*>(values.data()), values.size_bytes()};
}

File open_index(const Path& path) {
  if (!std::filesystem::is_regular_file(path))
    throw Error(Code::storage, "{} is missing; run clearday verify", path.string());
  return File::open_input(path);
}

/// Holds no descriptor, since a search may cover years of them.
class Index {
 public:
  explicit Index(const Path& path) : path_(path) {
    const File file = open_index(path);
    file.read_at(0, bytes_of<std::uint32_t>(starts_));
    if (!std::ranges::is_sorted(starts_) || file.size() != sizeof starts_ + (sizeof(std::uint64_t) * size()))
      throw Error(Code::storage, "{} is damaged; run clearday verify", path.string());
  }

  std::size_t size() const { return starts_.back(); }

  template <class Visit>
  void for_each_in(std::span<const std::size_t> wanted_buckets, std::vector<std::uint64_t>& buffer, Visit visit) const {
    std::optional<File> file;
    std::size_t loaded_first = 0;
    std::size_t loaded_end = 0;
    for (const std::size_t bucket : wanted_buckets) {
      const std::size_t first = starts_[bucket];
      const std::size_t end = starts_[bucket + 1];
      if (first == end) continue;
      if (end > loaded_end) {
        // Small buckets are read several at a time.
        loaded_first = first;
        loaded_end = std::max(end, std::min<std::size_t>(first + 1024, starts_[wanted_buckets.back() + 1]));
        buffer.resize(std::max(buffer.size(), loaded_end - first));
        if (!file) file = File::open_input(path_);
        file->read_at(sizeof starts_ + (sizeof(std::uint64_t) * first),
                      bytes_of(std::span(buffer).first(loaded_end - first)));
      }
      for (const std::uint64_t word : std::span(buffer).subspan(first - loaded_first, end - first))
        visit((bucket << kept_bits) | (word >> row_bits), static_cast<std::uint32_t>(word % most_piece_rows));
    }
  }

 private:
  const Path& path_;
  Starts starts_{};
};

/// The fingerprints that are wanted from one slab. A bit for each turns nearly all others away.
class Wanted {
 public:
  void clear() {
    std::ranges::fill(bits_, 0);
    all_.clear();
  }
  void add(Fingerprint fingerprint) {
    bits_[word_of(fingerprint)] |= mask_of(fingerprint);
    all_.insert(fingerprint);
  }
  bool has(Fingerprint fingerprint) const {
    return (~bits_[word_of(fingerprint)] & mask_of(fingerprint)) == 0 && all_.contains(fingerprint);
  }

 private:
  static constexpr std::size_t words = 16'384;
  static std::size_t word_of(Fingerprint fingerprint) { return (fingerprint >> 12) % words; }
  static std::uint64_t mask_of(Fingerprint fingerprint) {
    return (std::uint64_t{1} << (fingerprint % 64)) | (std::uint64_t{1} << ((fingerprint >> 6) % 64));
  }

  std::vector<std::uint64_t> bits_ = std::vector<std::uint64_t>(words);
  boost::unordered_flat_set<Fingerprint> all_;
};

class Searcher {
 public:
  explicit Searcher(const KeySearch& search)
      : wanted_from_(search.wanted_from.begin(), search.wanted_from.end()),
        searched_(search.searched.begin(), search.searched.end()),
        wanted_(search.wanted) {
    std::ranges::sort(wanted_);
    std::size_t count = wanted_.size();
    for (const Index& index : wanted_from_) count += index.size();
    slabs_ = std::min(buckets, std::bit_ceil(count / wanted_per_slab));
  }

  std::size_t slabs() const { return slabs_; }

  /// Adds to `rows`, and gives the fingerprints that it found, in order.
  std::vector<Fingerprint> search(std::size_t slab, Wanted& wanted, std::vector<std::uint64_t>& buffer,
                                  std::span<std::vector<std::uint32_t>> rows) const {
    const std::size_t width = buckets / slabs_;
    auto in_slab = std::views::iota(slab * width, (slab + 1) * width) | std::ranges::to<std::vector>();
    std::array<bool, buckets> is_wanted{};
    const auto want = [&](Fingerprint fingerprint, std::uint32_t /*row*/) {
      wanted.add(fingerprint);
      is_wanted[fingerprint >> kept_bits] = true;
    };
    wanted.clear();
    for (const Index& index : wanted_from_) index.for_each_in(in_slab, buffer, want);
    for (const Fingerprint one :
         std::ranges::equal_range(wanted_, slab, {}, [&](Fingerprint of) { return (of >> kept_bits) / width; }))
      want(one, 0);
    std::erase_if(in_slab, [&](std::size_t bucket) { return !is_wanted[bucket]; });

    std::vector<Fingerprint> found;
    for (std::size_t i = 0; i < searched_.size(); ++i) {
      searched_[i].for_each_in(in_slab, buffer, [&](Fingerprint fingerprint, std::uint32_t row) {
        if (!wanted.has(fingerprint)) return;
        rows[i].push_back(row);
        found.push_back(fingerprint);
      });
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
  }

 private:
  std::vector<Index> wanted_from_;
  std::vector<Index> searched_;
  std::vector<Fingerprint> wanted_;
  std::size_t slabs_ = 1;
};

/// They are different numbers of one piece's rows.
void sort_rows(std::vector<std::uint32_t>& rows) {
  if (rows.size() < 4096) {
    std::ranges::sort(rows);
    return;
  }
  std::vector<bool> has(most_piece_rows);
  for (const std::uint32_t row : rows) has[row] = true;
  rows.clear();
  for (std::uint32_t row = 0; row < most_piece_rows; ++row) {
    if (has[row]) rows.push_back(row);
  }
}

}  // namespace

std::uint64_t stable_hash(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

KeyIndexWriter::KeyIndexWriter() : buckets_(buckets) {}

void KeyIndexWriter::add(std::string_view key, std::uint32_t row) {
  if (key.empty()) return;
  const Fingerprint fingerprint = fingerprint_of(key);
  buckets_[fingerprint >> kept_bits].push_back((fingerprint << row_bits) | row);
}

void KeyIndexWriter::write_to(const Sink& sink) {
  const auto write = [&](std::span<char> bytes) { sink({bytes.data(), bytes.size()}); };
  Starts starts{};
  for (std::size_t bucket = 0; bucket < buckets; ++bucket)
    starts[bucket + 1] = starts[bucket] + static_cast<std::uint32_t>(buckets_[bucket].size());
  write(bytes_of<std::uint32_t>(starts));
  for (std::vector<std::uint64_t>& bucket : buckets_) {
    write(bytes_of<std::uint64_t>(bucket));
    bucket.clear();
  }
}

KeysFound search_indexes(const KeySearch& search, unsigned workers) {
  KeysFound found{.rows = std::vector<std::vector<std::uint32_t>>(search.searched.size())};
  if (search.searched.empty() || (search.wanted_from.empty() && search.wanted.empty())) return found;
  const Searcher searcher(search);
  std::vector<std::vector<Fingerprint>> by_slab(searcher.slabs());
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  run_workers(std::min(workers, static_cast<unsigned>(by_slab.size())), [&](unsigned, const std::stop_token& stop) {
    Wanted wanted;
    std::vector<std::uint64_t> buffer;
    std::vector<std::vector<std::uint32_t>> rows(found.rows.size());
    for (std::size_t slab = next++; slab < by_slab.size() && !stop.stop_requested(); slab = next++)
      by_slab[slab] = searcher.search(slab, wanted, buffer, rows);
    const std::scoped_lock lock(mutex);
    for (std::size_t i = 0; i < rows.size(); ++i) found.rows[i].append_range(std::exchange(rows[i], {}));
  });
  for (std::vector<std::uint32_t>& rows : found.rows) sort_rows(rows);
  for (std::vector<Fingerprint>& some : by_slab) found.fingerprints.append_range(std::exchange(some, {}));
  return found;
}

}  // namespace clearday
