#include "core/sorter.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/error.h"

namespace clearday {
namespace {

/// Runs are merged this many at a time, which bounds the buffers that reading needs.
constexpr std::size_t merge_width = 32;

struct StoredHead {
  SortRank rank;
  std::uint64_t size;
};

[[gnu::always_inline]] inline bool precedes(const SortItem& a, const SortItem& b, const ItemLess& less) {
  return a.rank != b.rank ? a.rank < b.rank : less(a, b);
}

}  // namespace

// Half of the memory is for the bytes. The rest covers the list of items as it grows, and buffers.
SortRank SortRank::of_text(std::string_view text) {
  std::array<std::uint64_t, 2> words{};
  text.copy(reinterpret_cast<char*>(words.data()), sizeof words);
  return {std::byteswap(words[0]), std::byteswap(words[1])};
}

Sorter::Sorter(ItemLess less, std::size_t memory_bytes, Path spill_folder)
    : less_(std::move(less)), memory_(memory_bytes / 2), spill_folder_(std::move(spill_folder)) {}

std::size_t Sorter::read_buffer_bytes() const {
  return std::min(memory_.bytes().size() / (2 * merge_width), std::size_t{256} << 10);
}

void Sorter::add(SortRank rank, std::initializer_list<std::string_view> parts) {
  const std::span<char> memory = memory_.bytes();
  std::size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  if (used_bytes_ + size + (items_.size() * sizeof(SortItem)) > memory.size()) spill();

  std::string oversized(size > memory.size() ? size : 0, '\0');
  char* out = oversized.empty() ? memory.data() + used_bytes_ : oversized.data();
  items_.push_back({rank, {out, size}});
  for (const std::string_view part : parts) out = std::ranges::copy(part, out).out;
  used_bytes_ += size;
  if (!oversized.empty()) spill();
}

void Sorter::finish() {
  std::ranges::sort(items_, [&](const SortItem& a, const SortItem& b) { return precedes(a, b, less_); });
}

void Sorter::clear() {
  items_.clear();
  used_bytes_ = 0;
  runs_.clear();
  spill_file_.reset();
}

void Sorter::spill() {
  if (items_.empty()) return;
  finish();
  SortedItems sorted(less_);
  sorted.add_memory(items_);
  write_run(std::move(sorted), 0);
  items_.clear();
  used_bytes_ = 0;

  while (runs_.size() >= merge_width && runs_[runs_.size() - merge_width].level == runs_.back().level) {
    const int level = runs_.back().level + 1;
    SortedItems merged(less_);
    merged.add_runs(*this, std::span(runs_).last(merge_width));
    runs_.resize(runs_.size() - merge_width);
    write_run(std::move(merged), level);
  }
}

void Sorter::write_run(SortedItems items, int level) {
  if (!spill_file_) spill_file_ = File::scratch(spill_folder_);
  const std::uint64_t offset = spill_file_->appended_bytes();
  std::string buffer;
  for (; !items.empty(); items.pop()) {
    const StoredHead head{items.front().rank, items.front().bytes.size()};
    buffer.append(reinterpret_cast<const char*>(&head), sizeof head).append(items.front().bytes);
    if (buffer.size() < std::size_t{64} << 10) continue;
    spill_file_->append(buffer);
    buffer.clear();
  }
  spill_file_->append(buffer);
  runs_.push_back({offset, spill_file_->appended_bytes() - offset, level});
}

auto SortedItems::later() const {
  return [this](const auto& a, const auto& b) { return precedes(b->item, a->item, less_); };
}

SortedItems::SortedItems(std::span<const Sorter* const> sorters) : less_(sorters.front()->less_) {
  for (const Sorter* sorter : sorters) {
    add_memory(sorter->items_);
    add_runs(*sorter, sorter->runs_);
  }
}

void SortedItems::add_memory(std::span<const SortItem> items) { add({.in_memory = items}); }

void SortedItems::add_runs(const Sorter& sorter, std::span<const Sorter::Run> runs) {
  if (!sorter.spill_file_) return;
  for (const Sorter::Run& run : runs) {
    add({.file = &*sorter.spill_file_,
         .offset = run.offset,
         .end = run.offset + run.size,
         .buffer_bytes = sorter.read_buffer_bytes()});
  }
}

void SortedItems::add(Reader reader) {
  auto placed = std::make_unique<Reader>(std::move(reader));
  if (!placed->advance()) return;
  heap_.push_back(std::move(placed));
  std::ranges::push_heap(heap_, later());
}

void SortedItems::pop() {
  std::ranges::pop_heap(heap_, later());
  if (heap_.back()->advance()) {
    std::ranges::push_heap(heap_, later());
  } else {
    heap_.pop_back();
  }
}

bool SortedItems::Reader::advance() {
  if (file == nullptr) {
    if (in_memory.empty()) return false;
    item = in_memory.front();
    in_memory = in_memory.subspan(1);
    // Sorted items lie all over memory.
    if (in_memory.size() > 8) {
      __builtin_prefetch(in_memory[8].bytes.begin());
      __builtin_prefetch(in_memory[8].bytes.end() - 1);
    }
    return true;
  }
  if (offset == end && consumed == buffer.size()) return false;
  StoredHead head{};
  std::memcpy(&head, take(sizeof head).begin(), sizeof head);
  item = {head.rank, take(head.size)};
  return true;
}

std::string_view SortedItems::Reader::take(std::size_t size) {
  if (buffer.size() - consumed < size) {
    buffer.erase(0, std::exchange(consumed, 0));
    const std::size_t kept = buffer.size();
    const std::size_t more = std::min<std::uint64_t>(std::max(size, buffer_bytes) - kept, end - offset);
    buffer.resize(kept + more);
    file->read_at(std::exchange(offset, offset + more), std::span(buffer).subspan(kept));
  }
  return std::string_view(buffer).substr(std::exchange(consumed, consumed + size), size);
}

}  // namespace clearday
