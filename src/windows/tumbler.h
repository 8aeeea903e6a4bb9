// One thread's aggregates, by key and window.
#pragma once

#include <boost/container/deque.hpp>
#include <memory>
#include <memory_resource>

#include "core/machine.h"
#include "windows/aggregate.h"
#include "windows/events.h"

namespace clearday {

/// An Aggregate whose numbers fit in 64 bits, as nearly all do.
struct WindowCell {
  Interval window;
  std::int64_t sum = 0;
  std::int64_t min = 0;
  std::int64_t max = 0;
  std::uint32_t count = 0;
  std::uint32_t key = 0;
  /// Or `is_wide`, and then `sum` is a position among the wide aggregates.
  std::uint8_t scale = 0;

  static constexpr std::uint8_t is_wide = 255;
};

using WindowCells =
    boost::container::deque<WindowCell, void, boost::container::deque_options_t<boost::container::block_size<32768>>>;

/// Each key has its latest window at hand, so rows that come in about the order of time touch one line of memory.
class Tumbler {
 public:
  Tumbler();

  void add(EventBatch& batch);
  std::size_t bytes_held() const;

  /// Afterwards a key and window may have several cells, in no order.
  void finish();
  const WindowCells& cells() const { return cells_; }
  const std::vector<std::string_view>& keys() const { return keys_; }
  Aggregate aggregate_of(const WindowCell& cell) const;

 private:
  /// The fields of a WindowCell, and what finds it.
  struct alignas(64) Slot {
    std::uint64_t head;
    Interval window;
    std::int64_t sum;
    std::int64_t min;
    std::int64_t max;
    std::uint32_t count;
    std::uint32_t key;
    std::uint32_t tail;
    std::uint16_t zone;
    std::uint8_t scale;
    /// One more than the key's, up to 14. Zero for a free slot.
    std::uint8_t size : 7;
    /// The key has had a later window than this one.
    bool has_gone_back : 1;
  };
  static_assert(sizeof(Slot) == 64);
  using Place = std::tuple<std::uint32_t, std::int64_t, std::int64_t>;

  std::span<Slot> slots() const {
    return {reinterpret_cast<Slot*>(memory_->bytes().data()), memory_->bytes().size() / sizeof(Slot)};
  }
  std::size_t position_of(std::uint64_t head) const { return hash_of_key(head) >> shift_; }
  void grow();
  Slot& slot_for(std::string_view key, std::uint64_t head);
  void add_slowly(Slot& slot, EventBatch& batch, std::size_t row);
  void put_away(Slot& slot);
  void add_wide(const WindowCell& place, const Aggregate& aggregate);

  std::unique_ptr<Region> memory_;
  int shift_ = 64;
  std::vector<std::string_view> keys_;
  std::pmr::monotonic_buffer_resource key_text_;
  std::size_t key_bytes_ = 0;
  /// By key, once it has gone back.
  std::vector<Instant> latest_starts_;
  WindowCells cells_;
  /// Positions among the cells: of those that a key went back to, and of the wide ones.
  boost::unordered_flat_map<Place, std::size_t> revisited_;
  boost::unordered_flat_map<Place, std::size_t> wide_places_;
  std::vector<Aggregate> wide_;
};

}  // namespace clearday
