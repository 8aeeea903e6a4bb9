// Small numbers for the few distinct texts of a column, such as its currencies.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "formats/cell_readers.h"

namespace clearday {

using Label = std::uint16_t;

/// Numbers depend on which thread meets a text first, so results must be ordered by text.
class Labels {
 public:
  static constexpr int bits = 10;
  static constexpr std::size_t most = std::size_t{1} << bits;

  /// `first` take the numbers from zero up.
  Labels(std::initializer_list<std::string> first) : texts_(first) {}

  /// Any thread may call it. Refuses to number more than `most` texts.
  Parsed<Label> label(const std::string& text);

  /// Any thread may call it.
  std::vector<std::string> texts_so_far();

  /// By label. Not while another thread may call `label`.
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::mutex mutex_;
  std::vector<std::string> texts_;
};

/// One thread's memory of what cells have meant. It reads past a cell's end, as RowBlock allows.
class LabelCache {
 public:
  /// `meaning` is asked about a cell once. If it gives nothing, the result is zero and it is asked again next time.
  template <class Meaning>
  Label get(std::string_view cell, Meaning meaning) {
    const std::size_t size = cell.size();
    const std::uint64_t head = load_word(cell.begin()) & first_bytes[std::min<std::size_t>(size, 8)];
    Entry& entry = recent_[((size <= 8 ? head : head + load_word(cell.end() - 8)) * 0x9e3779b97f4a7c15) >> 54];
    if (entry.head == head && entry.size == size &&
        (size <= 8 || (entry.tail == load_word(cell.end() - 8) &&
                       (size <= 16 || entry.middle == load_word(cell.begin() + 8))))) [[likely]] {
      return entry.label;
    }
    std::optional<Label> label = look_up(cell);
    if (!label) {
      label = meaning();
      if (label) remember(cell, *label);
    }
    if (label && size <= 24)
      entry = {head, load_word(cell.begin() + 8), load_word(cell.end() - 8), static_cast<std::uint32_t>(size), *label};
    return label.value_or(0);
  }

 private:
  struct Entry {
    std::uint64_t head = 0;
    std::uint64_t middle = 0;
    std::uint64_t tail = 0;
    std::uint32_t size = ~std::uint32_t{0};
    Label label = 0;
  };

  std::optional<Label> look_up(std::string_view cell) const;
  void remember(std::string_view cell, Label label);

  std::array<Entry, 1024> recent_{};
  std::map<std::string, Label, std::less<>> known_;
};

}  // namespace clearday
