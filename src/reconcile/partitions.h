// Records grouped by the hash of their key, in memory while it lasts and then on disk.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "core/machine.h"
#include "reconcile/packed_record.h"

namespace clearday {

/// What one thread has added to every stream. A stream is one side of one partition of one leg.
class Partitions {
 public:
  struct Extent {
    std::uint64_t offset;
    std::size_t size;
  };

  struct Stream {
    std::uint64_t records = 0;
    std::vector<std::string_view> chunks;
    /// Each holds whole records, and is no larger than `largest_extent` unless it holds one alone.
    std::vector<Extent> spilled;
  };

  static constexpr std::size_t largest_extent = std::size_t{1} << 20;

  Partitions(std::size_t streams, std::size_t memory_bytes, std::size_t chunk_bytes, Path spill_folder);

  /// There are too many streams for the processor to see where each is going, so say which will be added to soon.
  void expect(std::size_t stream) const { __builtin_prefetch(cursors_[stream].next + 127, 1, 2); }

  /// The common case. If it is false, call `add`.
  [[gnu::always_inline]] bool add_quickly(std::size_t stream, const PackedRecord::Parts& parts) {
    const std::size_t size = PackedRecord::size_of(parts, false);
    if (size > cursors_[stream].room || PackedRecord::is_wide(parts)) return false;
    PackedRecord::write(take_room(stream, size), parts, false);
    return true;
  }
  void add(std::size_t stream, const PackedRecord::Parts& parts);
  void add(std::size_t stream, PackedRecord record);

  /// Makes all that was added readable. Any thread may read until the next `add` or `release`.
  void seal();

  /// Empties a stream, so that its memory is used again.
  void release(std::size_t stream);

  const Stream& stream(std::size_t stream) const { return streams_[stream]; }
  std::string_view read(Extent extent, char* into) const;
  /// At least as many as were added.
  std::uint64_t bytes() const { return memory_.bytes().size() - untouched_.size() + spilled_bytes(); }
  std::uint64_t spilled_bytes() const { return spill_file_ ? spill_file_->appended_bytes() : 0; }

 private:
  struct Cursor {
    char* next = nullptr;
    std::uint32_t room = 0;
    std::uint32_t records = 0;
  };

  char* take_room(std::size_t stream, std::size_t size) {
    Cursor& cursor = cursors_[stream];
    char* const out = cursor.next;
    cursor = {out + size, static_cast<std::uint32_t>(cursor.room - size), cursor.records + 1};
    return out;
  }

  void free_chunks_of(Stream& stream);
  void close_chunk(std::size_t stream);
  void start_chunk(std::size_t stream);
  void free_some_chunks();
  void spill(Stream& stream, std::span<const std::string_view> runs);

  std::vector<Cursor> cursors_;
  std::vector<Stream> streams_;
  std::size_t chunk_bytes_;
  std::size_t chunk_room_;
  Region memory_;
  std::span<char> untouched_;
  std::vector<char*> free_chunks_;
  std::size_t next_to_spill_ = 0;
  Path spill_folder_;
  std::optional<File> spill_file_;
};

}  // namespace clearday
