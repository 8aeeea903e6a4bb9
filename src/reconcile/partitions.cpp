#include "reconcile/partitions.h"

namespace clearday {

Partitions::Partitions(std::size_t streams, std::size_t memory_bytes, std::size_t chunk_bytes, Path spill_folder)
    : cursors_(streams),
      streams_(streams),
      chunk_bytes_(chunk_bytes),
      chunk_room_(chunk_bytes - PackedRecord::slack),
      memory_(std::max(memory_bytes, chunk_bytes)),
      untouched_(memory_.bytes()),
      spill_folder_(std::move(spill_folder)) {}

void Partitions::close_chunk(std::size_t stream) {
  const Cursor cursor = std::exchange(cursors_[stream], {});
  if (cursor.next == nullptr) return;
  streams_[stream].records += cursor.records;
  streams_[stream].chunks.emplace_back(cursor.next + cursor.room - chunk_room_, cursor.next);
}

void Partitions::start_chunk(std::size_t stream) {
  close_chunk(stream);
  // Memory that has been touched is much cheaper than fresh.
  if (free_chunks_.empty() && untouched_.size() >= chunk_bytes_) {
    free_chunks_.push_back(untouched_.data());
    untouched_ = untouched_.subspan(chunk_bytes_);
  }
  if (free_chunks_.empty()) free_some_chunks();
  char* const chunk = free_chunks_.back();
  free_chunks_.pop_back();
  cursors_[stream] = {chunk, static_cast<std::uint32_t>(chunk_room_), 0};
}

// Streams take turns, so each has grown long by the time it is written, and memory is still full when the input ends.
void Partitions::free_some_chunks() {
  for (std::size_t tried = 0; free_chunks_.empty(); ++tried) {
    const std::size_t victim = std::exchange(next_to_spill_, (next_to_spill_ + 1) % streams_.size());
    if (tried >= streams_.size()) close_chunk(victim);
    Stream& stream = streams_[victim];
    spill(stream, stream.chunks);
    free_chunks_of(stream);
  }
}

void Partitions::free_chunks_of(Stream& stream) {
  for (const std::string_view chunk : stream.chunks) free_chunks_.push_back(const_cast<char*>(chunk.begin()));
  stream.chunks.clear();
}

void Partitions::release(std::size_t stream) {
  free_chunks_of(streams_[stream]);
  streams_[stream] = {};
}

void Partitions::add(std::size_t stream, const PackedRecord::Parts& parts) {
  const bool wide = PackedRecord::is_wide(parts);
  const std::size_t size = PackedRecord::size_of(parts, wide);
  if (size <= chunk_room_) {
    if (size > cursors_[stream].room) start_chunk(stream);
    PackedRecord::write(take_room(stream, size), parts, wide);
    return;
  }
  add(stream, OwnedRecord(parts).get());
}

void Partitions::add(std::size_t stream, PackedRecord record) {
  const std::string_view bytes = record.bytes();
  if (bytes.size() > chunk_room_) {
    spill(streams_[stream], {&bytes, 1});
    ++streams_[stream].records;
    return;
  }
  if (bytes.size() > cursors_[stream].room) start_chunk(stream);
  std::memcpy(take_room(stream, bytes.size()), bytes.begin(), bytes.size());
}

void Partitions::spill(Stream& stream, std::span<const std::string_view> runs) {
  if (runs.empty()) return;
  if (!spill_file_) spill_file_ = File::scratch(spill_folder_);
  Extent extent{spill_file_->appended_bytes(), 0};
  for (const std::string_view run : runs) {
    if (extent.size > 0 && extent.size + run.size() > largest_extent) {
      stream.spilled.push_back(std::exchange(extent, {extent.offset + extent.size, 0}));
    }
    extent.size += run.size();
  }
  stream.spilled.push_back(extent);
  spill_file_->append(runs);
}

void Partitions::seal() {
  for (std::size_t stream = 0; stream < streams_.size(); ++stream) close_chunk(stream);
}

std::string_view Partitions::read(Extent extent, char* into) const {
  if (!spill_file_) broken_invariant("an extent lies in the spill file", std::source_location::current());
  spill_file_->read_at(extent.offset, {into, extent.size});
  return {into, extent.size};
}

}  // namespace clearday
