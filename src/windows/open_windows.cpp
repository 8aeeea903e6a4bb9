#include "windows/open_windows.h"

#include <boost/sort/pdqsort/pdqsort.hpp>

#include "core/packed.h"
#include "core/sorter.h"

namespace clearday {
namespace {

std::size_t slot_of(Interval window) { return (static_cast<std::uint64_t>(window.end.ns) * 0x9e3779b97f4a7c15) >> 58; }

}  // namespace

bool OpenWindows::add(Interval window, std::string_view key, const Decimal& amount) {
  if (window.end > watermark_) [[likely]] {
    auto& [known, keys] = recent_[slot_of(window)];
    if (known != window) {
      known = window;
      keys = &open_[{window.end, window.start}];
      next_change_ = std::min(next_change_, window.end);
    }
    (*keys)[key].aggregate += Aggregate::of(amount);
    return true;
  }
  if (is_past(window.end)) return false;
  Result& result = closed_[{window.end, window.start}][key];
  emit_(window, key, result.aggregate += Aggregate::of(amount), ++result.revision);
  return true;
}

void OpenWindows::close_first() {
  Windows::node_type node = open_.extract(open_.begin());
  const Interval window{node.key().second, node.key().first};
  recent_[slot_of(window)] = {};
  std::vector<std::pair<SortRank, TextMap<Result>::value_type*>> keys;
  keys.reserve(node.mapped().size());
  for (auto& entry : node.mapped()) keys.emplace_back(SortRank::of_text(entry.first), &entry);
  boost::sort::pdqsort(keys.begin(), keys.end(), [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second->first < b.second->first;
  });
  for (const auto& [rank, entry] : keys) emit_(window, entry->first, entry->second.aggregate, ++entry->second.revision);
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
      for (const std::int64_t number : {bounds.first.ns, bounds.second.ns, std::ssize(keys)})
        clearday::pack(out, number);
      for (const auto& [key, result] : keys) {
        pack_text(out, key);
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
      TextMap<Result>& keys = (*windows)[{{clearday::unpack(bytes)}, {clearday::unpack(bytes)}}];
      for (std::int64_t keys_left = clearday::unpack(bytes); keys_left > 0; --keys_left) {
        Result& result = keys[unpack_text(bytes)];
        result.revision = unpack_as<std::uint32_t>(bytes);
        result.aggregate = {clearday::unpack(bytes), unpack_decimal(bytes), unpack_decimal(bytes),
                            unpack_decimal(bytes)};
      }
    }
  }
}

}  // namespace clearday
