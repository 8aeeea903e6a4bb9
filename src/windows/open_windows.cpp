#include "windows/open_windows.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/packed.h"
#include "core/sorter.h"

namespace clearday {
namespace {

using Result = KeyedResults::Result;

/// Fewer keys than this stay in the processor's cache.
constexpr std::size_t many_keys = 4096;

std::size_t slot_of(Interval window) { return (static_cast<std::uint64_t>(window.end.ns) * 0x9e3779b97f4a7c15) >> 54; }

}  // namespace

void OpenWindows::expect(EventBatch& batch) {
  for (std::size_t row = 0; row < batch.size; ++row) {
    if (!batch.heartbeat[row].empty()) continue;
    windows_[row] = batch.window_of(row);
    hashes_[row] = hash_of_key(head_of(batch.key[row]));
  }
  if (open_keys_ < many_keys) return;
  EventBatch::Values<const KeyedResults*> tables;
  for (std::size_t row = 0; row < batch.size; ++row) {
    const auto& [known, keys] = recent_[slot_of(windows_[row])];
    tables[row] = known == windows_[row] ? keys : nullptr;
    if (tables[row] != nullptr) tables[row]->prefetch_place(hashes_[row]);
  }
  for (std::size_t row = 0; row < batch.size; ++row) {
    if (tables[row] != nullptr) tables[row]->prefetch_result(hashes_[row]);
  }
}

bool OpenWindows::add(const EventBatch& batch, std::size_t row) {
  const Interval window = windows_[row];
  if (window.end > watermark_) [[likely]] {
    auto& [known, keys] = recent_[slot_of(window)];
    if (known != window) {
      known = window;
      keys = &open_[{window.end, window.start}];
      next_change_ = std::min(next_change_, window.end);
    }
    Aggregate& aggregate = keys->at(batch.key[row], hashes_[row]).aggregate;
    open_keys_ += aggregate.count == 0 ? 1U : 0U;
    aggregate += Aggregate::of(batch.amount[row]);
    return true;
  }
  if (is_past(window.end)) return false;
  Result& result = closed_[{window.end, window.start}].at(batch.key[row], hashes_[row]);
  emit_(window, result.key, result.aggregate += Aggregate::of(batch.amount[row]), ++result.revision);
  return true;
}

void OpenWindows::close_first() {
  Windows::node_type node = open_.extract(open_.begin());
  const Interval window{node.key().second, node.key().first};
  recent_[slot_of(window)] = {};
  std::vector<std::pair<SortRank, Result*>> keys;
  keys.reserve(node.mapped().all().size());
  for (Result& result : node.mapped().all()) keys.emplace_back(SortRank::of_text(result.key), &result);
  open_keys_ -= keys.size();
  boost::sort::pdqsort(keys.begin(), keys.end(), [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second->key < b.second->key;
  });
  for (const auto& [rank, result] : keys) emit_(window, result->key, result->aggregate, ++result->revision);
  if (!is_past(window.end)) closed_.insert(std::move(node));
}

void OpenWindows::close_and_forget() {
  while (!open_.empty() && open_.begin()->first.first <= watermark_) close_first();
  while (!closed_.empty() && is_past(closed_.begin()->first.first)) closed_.erase(closed_.begin());
  next_change_ = open_.empty() ? Instant{std::numeric_limits<std::int64_t>::max()} : open_.begin()->first.first;
}

void OpenWindows::close_all() {
  while (!open_.empty()) close_first();
}

void OpenWindows::pack(std::string& out) const {
  clearday::pack(out, watermark_.ns);
  for (const Windows* windows : {&open_, &closed_}) {
    clearday::pack(out, std::ssize(*windows));
    for (const auto& [bounds, keys] : *windows) {
      for (const std::int64_t number : {bounds.first.ns, bounds.second.ns, std::ssize(keys.all())})
        clearday::pack(out, number);
      for (const Result& result : keys.all()) {
        pack_text(out, result.key);
        clearday::pack(out, result.revision);
        clearday::pack(out, result.aggregate.count);
        for (const Decimal& amount : {result.aggregate.sum, result.aggregate.min, result.aggregate.max})
          pack_decimal(out, amount);
      }
    }
  }
}

void OpenWindows::unpack(std::string_view& bytes) {
  watermark_ = {clearday::unpack(bytes)};
  for (Windows* windows : {&open_, &closed_}) {
    for (std::int64_t left = clearday::unpack(bytes); left > 0; --left) {
      KeyedResults& keys = (*windows)[{{clearday::unpack(bytes)}, {clearday::unpack(bytes)}}];
      for (std::int64_t keys_left = clearday::unpack(bytes); keys_left > 0; --keys_left) {
        // A key may be read beyond its end.
        const std::string_view text = unpack_text(bytes);
        const std::string padded = std::string(text) + std::string(16, ' ');
        Result& result = keys.at(text, hash_of_key(head_of({padded.data(), text.size()})));
        open_keys_ += windows == &open_ ? 1U : 0U;
        result.revision = unpack_as<std::uint32_t>(bytes);
        result.aggregate = {clearday::unpack(bytes), unpack_decimal(bytes), unpack_decimal(bytes),
                            unpack_decimal(bytes)};
      }
    }
  }
}

}  // namespace clearday
