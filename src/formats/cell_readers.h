// Fast paths for the numbers and times that fill most cells. Each takes a cell of a RowBlock, reads it a word at a
// time, and gives up on anything unusual, which the parsers in core/ then read or refuse.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/number_text.h"
#include "core/text.h"
#include "core/time_text.h"

namespace clearday {

/// Of a word of bytes that have had '0' taken off, the top bit of each that was not a digit.
constexpr std::uint64_t non_digits(std::uint64_t word) {
  return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}

/// The number that eight digits spell.
constexpr std::int64_t value_of_digits(std::uint64_t word) {
  word = ((word * 2561) >> 8) & 0x00ff00ff00ff00ff;
  word = ((word * 6553601) >> 16) & 0x0000ffff0000ffff;
  return static_cast<std::int64_t>((word * 42949672960001) >> 32);
}

/// Masks that keep a word's first 0 to 8 bytes.
inline constexpr auto first_bytes = [] {
  std::array<std::uint64_t, 9> masks{};
  for (std::size_t i = 1; i < masks.size(); ++i) masks[i] = (masks[i - 1] << 8) | 0xff;
  return masks;
}();

class DecimalReader {
 public:
  explicit DecimalReader(NumberStyle style) : style_(style) {}

  /// Takes up to eight characters with as many decimals as the last number that `read` took.
  bool read_quickly(std::string_view cell, Decimal& value) const {
    const std::size_t negative = *cell.begin() == '-' ? 1 : 0;
    const std::size_t unused = 8 + negative - cell.size();
    if (unused > most_unused_) return false;
    const std::uint64_t word = (load_word(cell.end() - 8) ^ zero_) & ~first_bytes[unused];
    if ((non_digits(word) | (word & mark_byte_)) != 0) return false;
    const std::int64_t units = value_of_digits(word + ((word & before_mark_) * 255));
    value = {negative != 0 ? -units : units, scale_};
    return true;
  }

  Parsed<Decimal> read(std::string_view cell);

 private:
  NumberStyle style_;
  int scale_ = 0;
  /// Zero as a number of this scale is written, such as "00000.00".
  std::uint64_t zero_ = load_word("00000000");
  std::uint64_t mark_byte_ = 0;
  std::uint64_t before_mark_ = 0;
  std::size_t most_unused_ = 7;
};

class InstantReader {
 public:
  explicit InstantReader(TimeStyle style) : style_(std::move(style)) {}

  /// Takes ten characters of date, a separator, HH:MM:SS, any fraction and any offset, once it has met that date
  /// written in that way.
  bool read_quickly(std::string_view cell, Instant& value) const {
    const Spelling spelling = spelling_of(cell);
    const Known& known = known_[slot_of(spelling)];
    if (known.spelling != spelling) return false;

    const std::uint64_t clock = load_word(cell.begin() + 11) ^ load_word("00:00:00");
    const std::uint64_t fraction = (load_word(cell.begin() + 19) ^ load_word(".0000000")) & known.fraction_bytes;
    // Adding sets the top bit of a byte that is above its limit: 9 for a digit, 5 for tens of minutes, 0 for a sign.
    const std::uint64_t faults = (clock + 0x767a7f767a7f767d) | clock | (fraction + 0x767676767676767f) | fraction;
    const std::uint64_t pairs = ((clock * 10) + (clock >> 8)) & 0x00ff0000ff0000ff;
    const std::uint64_t seconds = ((pairs & 0xff) * 3600) + (((pairs >> 24) & 0xff) * 60) + (pairs >> 48);
    if ((faults & 0x8080808080808080) != 0 || seconds >= known.seconds_in_day) return false;
    value = known.midnight + static_cast<std::int64_t>(seconds) * second + Duration{value_of_digits(fraction) * 100};
    if (known.last_digit_bytes == 0) return true;

    const std::uint64_t last_digits = (load_word(cell.begin() + 27) ^ load_word("00000000")) & known.last_digit_bytes;
    value.ns += value_of_digits(last_digits << 48);
    return non_digits(last_digits) == 0;
  }

  Parsed<Instant> read(std::string_view cell);

  const TimeStyle& style() const { return style_; }

 private:
  /// All of a cell but the digits of its time of day.
  struct Spelling {
    std::uint64_t date = 0;
    std::uint64_t rest_of_date_and_size = ~std::uint64_t{0};
    std::uint64_t offset = 0;
    friend bool operator==(const Spelling&, const Spelling&) = default;
  };

  struct alignas(64) Known {
    Spelling spelling;
    Instant midnight;
    /// Zero if the fast path does not hold for this spelling, as on the day of a clock change.
    std::uint64_t seconds_in_day = 0;
    /// The point and the first seven decimals, and then the eighth and ninth.
    std::uint64_t fraction_bytes = 0;
    std::uint64_t last_digit_bytes = 0;
  };

  static constexpr int slot_bits = 11;

  static std::size_t offset_size(std::string_view cell) {
    const char* end = cell.end();
    if (end[-1] == 'Z') return 1;
    const auto is_sign = [](char c) { return c == '+' || c == '-'; };
    if (is_sign(end[-6]) || (end[-6] == ' ' && is_sign(end[-5]))) return 6;
    if (end[-4] == ' ') return 4;
    if (is_sign(end[-5])) return 5;
    return is_sign(end[-3]) ? 3 : 0;
  }

  static Spelling spelling_of(std::string_view cell) {
    return {load_word(cell.begin()), (load_word(cell.begin() + 8) & 0xffffff) | (cell.size() << 24),
            load_word(cell.end() - 8) & ~first_bytes[8 - offset_size(cell)]};
  }

  static std::size_t slot_of(const Spelling& spelling) {
    return ((spelling.date + spelling.rest_of_date_and_size + (spelling.offset >> 7)) * 0x9e3779b97f4a7c15) >>
           (64 - slot_bits);
  }

  Known learn(std::string_view cell) const;

  TimeStyle style_;
  std::optional<Duration> epoch_unit_ = epoch_unit(style_.format);
  std::vector<Known> known_ = std::vector<Known>(std::size_t{1} << slot_bits);
  unsigned collisions_ = 0;
};

}  // namespace clearday
