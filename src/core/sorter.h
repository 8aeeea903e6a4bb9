// Sorts more byte strings than fit in memory.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "core/machine.h"

namespace clearday {

/// Orders items without a look at their bytes. Only items with equal ranks are compared.
struct SortRank {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// By its first 16 bytes.
  static SortRank of_text(std::string_view text);
  friend auto operator<=>(SortRank, SortRank) = default;
};

struct SortItem {
  SortRank rank;
  std::string_view bytes;
};

using ItemLess = std::function<bool(const SortItem&, const SortItem&)>;

class SortedItems;

class Sorter {
 public:
  Sorter(ItemLess less, std::size_t memory_bytes, Path spill_folder);

  /// The item is the parts, joined.
  void add(SortRank rank, std::initializer_list<std::string_view> parts);

  /// Sorts what is in memory. Call it before reading through SortedItems.
  void finish();
  void clear();
  bool empty() const { return items_.empty() && runs_.empty(); }

 private:
  friend class SortedItems;

  struct Run {
    std::uint64_t offset;
    std::uint64_t size;
    /// How many merges made it.
    int level;
  };

  std::size_t read_buffer_bytes() const;
  void spill();
  void write_run(SortedItems items, int level);

  ItemLess less_;
  Region memory_;
  std::size_t used_bytes_ = 0;
  std::vector<SortItem> items_;
  Path spill_folder_;
  std::optional<File> spill_file_;
  std::vector<Run> runs_;
};

/// The items of finished sorters that share one order, merged.
class SortedItems {
 public:
  explicit SortedItems(std::span<const Sorter* const> sorters);
  explicit SortedItems(const Sorter& sorter) : SortedItems(std::array{&sorter}) {}

  bool empty() const { return heap_.empty(); }

  /// Valid until `pop`.
  const SortItem& front() const { return heap_.front()->item; }
  void pop();

 private:
  friend class Sorter;

  struct Reader {
    SortItem item;
    std::span<const SortItem> in_memory;
    const File* file = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
    std::size_t buffer_bytes = 0;
    std::string buffer;
    std::size_t consumed = 0;

    bool advance();
    std::string_view take(std::size_t size);
  };

  explicit SortedItems(const ItemLess& less) : less_(less) {}
  void add_memory(std::span<const SortItem> items);
  void add_runs(const Sorter& sorter, std::span<const Sorter::Run> runs);
  void add(Reader reader);
  auto later() const;

  const ItemLess& less_;
  std::vector<std::unique_ptr<Reader>> heap_;
};

}  // namespace clearday
