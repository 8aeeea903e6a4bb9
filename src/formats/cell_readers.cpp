#include "formats/cell_readers.h"

namespace clearday {
namespace {

/// Up to 18 digits, with or without a minus sign and the mark.
std::optional<Decimal> read_plain(std::string_view cell, char mark) {
  const bool negative = consume(cell, "-");
  if (cell.empty() || cell.size() > 18 || !is_digit(cell.back())) return std::nullopt;
  std::int64_t units = 0;
  std::size_t scale = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (is_digit(cell[i])) {
      units = (units * 10) + (cell[i] - '0');
    } else if (cell[i] == mark && scale == 0) {
      scale = cell.size() - i - 1;
    } else {
      return std::nullopt;
    }
  }
  return Decimal{negative ? -units : units, static_cast<int>(scale)};
}

/// Digits and perhaps a point, for a time from 1970 to 2255.
std::optional<Instant> read_plain_epoch(std::string_view cell, Duration unit) {
  constexpr std::uint64_t beyond = 9'000'000'000'000'000'000;
  std::uint64_t whole = 0;
  std::size_t at = 0;
  for (; at + 8 <= std::min<std::size_t>(cell.size(), 16); at += 8) {
    const std::uint64_t word = load_word(cell.begin() + at) ^ load_word("00000000");
    if (non_digits(word) != 0) break;
    whole = (whole * 100'000'000) + static_cast<std::uint64_t>(value_of_digits(word));
  }
  for (; at < cell.size() && at < 19 && is_digit(cell[at]); ++at)
    whole = (whole * 10) + static_cast<std::uint64_t>(cell[at] - '0');
  std::uint64_t ns = 0;
  if (at == 0 || __builtin_mul_overflow(whole, unit.ns, &ns) || ns >= beyond) return std::nullopt;
  if (at < cell.size() && (cell[at] != '.' || at + 1 == cell.size())) return std::nullopt;
  ++at;
  for (auto worth = static_cast<std::uint64_t>(unit.ns); at < cell.size(); ++at) {
    if (!is_digit(cell[at])) return std::nullopt;
    ns += (worth /= 10) * static_cast<std::uint64_t>(cell[at] - '0');
  }
  return Instant{static_cast<std::int64_t>(ns)};
}

}  // namespace

Parsed<Decimal> DecimalReader::read(std::string_view cell) {
  const std::optional<Decimal> value = read_plain(cell, style_.mark);
  const bool may_be_thousands = value && value->scale == 3 && style_.basis == NumberStyle::Basis::assumed;
  if (!value || may_be_thousands) return parse_decimal(cell, style_);

  if (const auto scale = static_cast<std::size_t>(value->scale); scale < 7 && value->scale != scale_) {
    scale_ = value->scale;
    before_mark_ = scale == 0 ? 0 : first_bytes[7 - scale];
    mark_byte_ = scale == 0 ? 0 : first_bytes[8 - scale] - before_mark_;
    zero_ = load_word("00000000") ^ (mark_byte_ / 0xff * static_cast<std::uint8_t>(style_.mark ^ '0'));
    most_unused_ = 7 - scale;
  }
  return *value;
}

// The parser decides what the date and the offset mean. The fast path only adds a time of day to its midnight.
InstantReader::Known InstantReader::learn(std::string_view cell) const {
  Known known{spelling_of(cell)};
  const std::size_t fraction_size = cell.size() - offset_size(cell) - 19;
  if (cell.size() < 19 + offset_size(cell) || fraction_size == 1 || fraction_size > 10) return known;

  const auto at = [&](std::string_view clock) {
    return parse_instant(
        std::string(cell).replace(11, 8 + fraction_size, fmt::format("{}{:.{}}", clock, ".000000000", fraction_size)),
        style_);
  };
  const Parsed<Instant> midnight = at("00:00:00");
  if (!midnight || at("23:59:59") != *midnight + twenty_four_hours - second ||
      at("12:01:02") != *midnight + 12 * hour + 62 * second)
    return known;
  known.midnight = *midnight;
  known.seconds_in_day = 86'400;
  known.fraction_bytes = first_bytes[std::min<std::size_t>(fraction_size, 8)];
  known.last_digit_bytes = first_bytes[std::max<std::size_t>(fraction_size, 8) - 8];
  return known;
}

Parsed<Instant> InstantReader::read(std::string_view cell) {
  if (const std::optional<Instant> at = epoch_unit_ ? read_plain_epoch(cell, *epoch_unit_) : std::nullopt) return *at;
  if (cell.size() >= 19 && cell[13] == ':') {
    const Spelling spelling = spelling_of(cell);
    Known& known = known_[slot_of(spelling)];
    // Learning costs several parses, so two spellings that share a slot rarely evict each other.
    if (known.spelling == Spelling{} || (known.spelling != spelling && ++collisions_ % 16 == 0)) known = learn(cell);
  }
  return parse_instant(cell, style_);
}

}  // namespace clearday
