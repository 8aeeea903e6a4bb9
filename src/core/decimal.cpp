#include "core/decimal.h"

#include <array>
#include <charconv>
#include <utility>

#include "core/error.h"

namespace clearday {
namespace {

constexpr auto powers_of_ten = [] {
  std::array<Int128, 39> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

/// False if the number does not fit at the finer scale.
bool refine(Decimal& value, int scale) {
  Int128 units = 0;
  if (__builtin_mul_overflow(value.units, power_of_ten(scale - value.scale), &units)) return false;
  value = {units, scale};
  return true;
}

}  // namespace

Int128 power_of_ten(int exponent) { return powers_of_ten.at(static_cast<std::size_t>(exponent)); }

Decimal Decimal::aligned_sum(Decimal a, Decimal b) {
  if (a.scale > b.scale) std::swap(a, b);
  Int128 sum = 0;
  if (!refine(a, b.scale) || __builtin_add_overflow(a.units, b.units, &sum)) {
    throw Error(Code::overflow, "the sum of {} and {} has more than 38 digits", to_string(a), to_string(b));
  }
  return {sum, b.scale};
}

std::strong_ordering Decimal::aligned_order(Decimal a, Decimal b) {
  // A number that overflows at the other's scale is further from zero than the other.
  if (a.scale < b.scale && !refine(a, b.scale)) return a.units <=> 0;
  if (b.scale < a.scale && !refine(b, a.scale)) return 0 <=> b.units;
  return a.units <=> b.units;
}

Decimal normalized(Decimal value) {
  while (value.scale > 0 && value.units % 10 == 0) value = {value.units / 10, value.scale - 1};
  return value;
}

void append_to(std::string& out, const Decimal& value) {
  std::array<char, 40> buffer;
  const Int128 magnitude = abs(value).units;
  const char* end = magnitude >> 63 == 0
                        ? std::to_chars(buffer.begin(), buffer.end(), static_cast<std::uint64_t>(magnitude)).ptr
                        : std::to_chars(buffer.begin(), buffer.end(), magnitude).ptr;
  const std::string_view digits(buffer.data(), end);
  const auto scale = static_cast<std::size_t>(value.scale);
  if (value.units < 0) out += '-';
  if (digits.size() <= scale) {
    out.append("0.").append(scale - digits.size(), '0').append(digits);
    return;
  }
  out += digits.substr(0, digits.size() - scale);
  if (scale > 0) (out += '.') += digits.substr(digits.size() - scale);
}

std::string to_string(const Decimal& value) {
  std::string text;
  append_to(text, value);
  return text;
}

}  // namespace clearday
