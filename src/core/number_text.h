// Numbers as people and spreadsheets write them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "core/decimal.h"
#include "core/error.h"

namespace clearday {

/// A file's decimal mark, and how sure we are of it. That decides what becomes of 1,234 and 1.234.
struct NumberStyle {
  enum class Basis : std::uint8_t {
    assumed,   // Both are refused. Any other number may have either mark.
    observed,  // The mark is read as a decimal mark; the other sign is refused.
    declared,  // The other sign separates thousands.
  };

  char mark = '.';
  Basis basis = Basis::observed;
};

/// Takes signs before or after, brackets for negatives, a currency symbol, and thousands in well-formed groups.
Parsed<Decimal> parse_decimal(std::string_view text, NumberStyle style = {});

/// A number as programs write it, such as 1.5e-7, with all its digits. Nothing if it is too long for a Decimal.
std::optional<Decimal> parse_scientific(std::string_view text);

/// The mark that most of `samples` can only be read with, if any shows one.
std::optional<char> observed_decimal_mark(std::span<const std::string_view> samples);

/// A size such as 512M or 4G. Every unit is a power of 1024.
Parsed<std::uint64_t> parse_byte_size(std::string_view text);

/// A whole number from `low` to `high`.
Parsed<std::int64_t> parse_integer(std::string_view text, std::int64_t low, std::int64_t high);

}  // namespace clearday
