#include "windows/tumbler.h"

#include <bit>
#include <memory_resource>

namespace clearday {
namespace {

constexpr std::size_t first_slots = 1024;
constexpr std::size_t rows_ahead = 24;
/// A slot tells such a key by itself.
constexpr std::size_t short_key = 12;

std::uint8_t size_mark_of(std::string_view key) {
  return static_cast<std::uint8_t>(std::min<std::size_t>(key.size(), short_key + 1) + 1);
}

bool fits(Int128 number) { return number == static_cast<std::int64_t>(number); }

/// False, and nothing is changed, if the result would not fit.
template <class Cell>
bool add_to(Cell& cell, const Aggregate& more) {
  Aggregate all = cell.count == 0
                      ? Aggregate()
                      : Aggregate{cell.count, {cell.sum, cell.scale}, {cell.min, cell.scale}, {cell.max, cell.scale}};
  if (more.sum.scale > 18 || !fits(more.sum.units)) return false;
  all += more;
  const Decimal zero{0, all.sum.scale};
  const Int128 min = (zero + all.min).units;
  const Int128 max = (zero + all.max).units;
  if (!fits(all.sum.units) || !fits(min) || !fits(max) || !std::in_range<std::uint32_t>(all.count)) return false;
  cell.count = static_cast<std::uint32_t>(all.count);
  cell.sum = static_cast<std::int64_t>(all.sum.units);
  cell.min = static_cast<std::int64_t>(min);
  cell.max = static_cast<std::int64_t>(max);
  cell.scale = static_cast<std::uint8_t>(all.sum.scale);
  return true;
}

}  // namespace

Tumbler::Tumbler() { grow(); }

void Tumbler::grow() {
  const std::span<const Slot> old = memory_ ? slots() : std::span<Slot>();
  const std::size_t count = std::max(first_slots, 4 * old.size());
  const std::unique_ptr<Region> old_memory = std::exchange(memory_, std::make_unique<Region>(count * sizeof(Slot)));
  shift_ = 64 - std::countr_zero(count);
  const std::span<Slot> all = slots();
  for (const Slot& slot : old) {
    if (slot.size == 0) continue;
    std::size_t at = position_of(slot.head);
    while (all[at].size != 0) at = (at + 1) % count;
    all[at] = slot;
  }
}

[[gnu::always_inline]] inline Tumbler::Slot& Tumbler::slot_for(std::string_view key, std::uint64_t head) {
  const std::span<Slot> all = slots();
  const std::uint8_t size = size_mark_of(key);
  const auto tail = static_cast<std::uint32_t>(tail_of(key));
  for (std::size_t at = position_of(head);; at = (at + 1) & (all.size() - 1)) {
    Slot& slot = all[at];
    if (slot.head == head && slot.tail == tail && slot.size == size &&
        (key.size() <= short_key || keys_[slot.key] == key)) [[likely]] {
      return slot;
    }
    if (slot.size != 0) continue;
    slot = {.head = head, .window = {no_time, no_time}, .key = static_cast<std::uint32_t>(keys_.size()), .tail = tail};
    slot.size = size & 0x7fU;
    auto* copy = static_cast<char*>(key_text_.allocate(key.size() + 1, 1));
    keys_.emplace_back(copy, key.copy(copy, key.size()));
    key_bytes_ += key.size();
    latest_starts_.push_back(no_time);
    return slot;
  }
}

void Tumbler::add(EventBatch& batch) {
  if (2 * (keys_.size() + batch.size) > slots().size()) grow();
  EventBatch::Values<std::uint64_t> heads;
  const auto prefetch_slot = [&, first = slots().data()](std::uint64_t head) {
    __builtin_prefetch(first + position_of(head), 1);
    __builtin_prefetch(first + position_of(head) + 1, 1);
  };
  for (std::size_t row = 0; row < batch.size; ++row) {
    heads[row] = head_of(batch.key[row]);
    if (row < rows_ahead) prefetch_slot(heads[row]);
  }
  for (std::size_t row = 0; row < batch.size; ++row) {
    if (row + rows_ahead < batch.size) prefetch_slot(heads[row + rows_ahead]);
    if (!batch.heartbeat[row].empty()) continue;
    Slot& slot = slot_for(batch.key[row], heads[row]);
    const Decimal& amount = batch.amount[row];
    const auto units = static_cast<std::int64_t>(amount.units);
    std::int64_t sum = 0;
    if (slot.window.holds(batch.time[row]) && slot.zone == batch.zone[row] &&
        std::cmp_equal(slot.scale, amount.scale) && fits(amount.units) &&
        !__builtin_add_overflow(slot.sum, units, &sum)) [[likely]] {
      ++slot.count;
      slot.sum = sum;
      slot.min = std::min(slot.min, units);
      slot.max = std::max(slot.max, units);
    } else {
      add_slowly(slot, batch, row);
    }
  }
}

[[gnu::noinline]] void Tumbler::add_slowly(Slot& slot, EventBatch& batch, std::size_t row) {
  const Decimal& amount = batch.amount[row];
  if (!slot.window.holds(batch.time[row]) || slot.zone != batch.zone[row]) {
    const Instant latest = slot.has_gone_back ? latest_starts_[slot.key] : slot.window.start;
    put_away(slot);
    slot.window = batch.window_of(row);
    slot.zone = batch.zone[row];
    slot.has_gone_back = slot.window.start <= latest;
    if (slot.has_gone_back) latest_starts_[slot.key] = latest;
    if (fits(amount.units) && amount.scale <= 18) {
      slot.sum = slot.min = slot.max = static_cast<std::int64_t>(amount.units);
      slot.scale = static_cast<std::uint8_t>(amount.scale);
      slot.count = 1;
      return;
    }
  }
  if (!add_to(slot, Aggregate::of(amount))) add_wide({.window = slot.window, .key = slot.key}, Aggregate::of(amount));
}

void Tumbler::put_away(Slot& slot) {
  if (slot.count > 0) {
    const WindowCell cell{slot.window, slot.sum, slot.min, slot.max, slot.count, slot.key, slot.scale};
    const std::size_t at =
        slot.has_gone_back
            ? revisited_.try_emplace({cell.key, cell.window.start.ns, cell.window.end.ns}, cells_.size()).first->second
            : cells_.size();
    if (at == cells_.size()) {
      cells_.push_back(cell);
    } else if (!add_to(cells_[at], aggregate_of(cell))) {
      add_wide(cell, aggregate_of(cell));
    }
  }
  slot.count = 0;
  // No amount has this scale, so the next row cannot take the quick way into an empty slot.
  slot.scale = WindowCell::is_wide;
}

void Tumbler::add_wide(const WindowCell& place, const Aggregate& aggregate) {
  const auto [found, is_new] =
      wide_places_.try_emplace({place.key, place.window.start.ns, place.window.end.ns}, wide_.size());
  if (is_new) {
    cells_.push_back(
        {.window = place.window, .sum = std::ssize(wide_), .key = place.key, .scale = WindowCell::is_wide});
    wide_.emplace_back();
  }
  wide_[found->second] += aggregate;
}

void Tumbler::finish() {
  for (Slot& slot : slots()) put_away(slot);
  revisited_ = {};
}

Aggregate Tumbler::aggregate_of(const WindowCell& cell) const {
  if (cell.scale == WindowCell::is_wide) return wide_[static_cast<std::size_t>(cell.sum)];
  return {cell.count, {cell.sum, cell.scale}, {cell.min, cell.scale}, {cell.max, cell.scale}};
}

std::size_t Tumbler::bytes_held() const {
  // With room for sorting.
  return memory_->bytes().size() + key_bytes_ + (64 * keys_.size()) + ((sizeof(WindowCell) + 48) * cells_.size()) +
         (64 * revisited_.size()) + (256 * wide_.size());
}

}  // namespace clearday
