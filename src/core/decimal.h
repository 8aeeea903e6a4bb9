// Exact decimal numbers: amounts as a file gives them, rates, lots and their sums.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace clearday {

__extension__ using Int128 = __int128;

/// `units` times ten to the power of minus `scale`. 1.5 and 1.50 are equal, and each prints as it was written.
/// Arithmetic is exact, and refuses with Code::overflow where it cannot be.
struct Decimal {
  static constexpr int max_digits = 36;
  static constexpr int max_scale = 30;

  Int128 units = 0;
  int scale = 0;

  Decimal& operator+=(const Decimal& other) {
    Int128 sum = 0;
    if (scale != other.scale || __builtin_add_overflow(units, other.units, &sum)) [[unlikely]] {
      return *this = aligned_sum(*this, other);
    }
    units = sum;
    return *this;
  }

  Decimal operator-() const { return {-units, scale}; }
  friend Decimal operator+(Decimal a, const Decimal& b) { return a += b; }
  friend Decimal operator-(Decimal a, const Decimal& b) { return a += -b; }
  friend bool operator==(const Decimal& a, const Decimal& b) { return std::is_eq(a <=> b); }
  friend std::strong_ordering operator<=>(const Decimal& a, const Decimal& b) {
    return a.scale == b.scale ? a.units <=> b.units : aligned_order(a, b);
  }

 private:
  static Decimal aligned_sum(Decimal a, Decimal b);
  static std::strong_ordering aligned_order(Decimal a, Decimal b);
};

inline Decimal abs(const Decimal& value) { return value.units < 0 ? -value : value; }

Int128 power_of_ten(int exponent);

/// The same number with no trailing zeros, so that equal numbers have equal text.
Decimal normalized(Decimal value);

void append_to(std::string& out, const Decimal& value);
std::string to_string(const Decimal& value);

}  // namespace clearday
