// Exact fractions that remember how they came about, so that a charge and its explanation are one calculation.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/decimal.h"
#include "core/money.h"

namespace clearday {

class Figure {
 public:
  /// A one that products leave out of their text.
  Figure();
  /// `label` follows the number, as in "3 days".
  Figure(const Decimal& value, std::string_view label);

  friend Figure operator*(const Figure& a, const Figure& b);
  friend Figure operator/(const Figure& a, const Figure& b);
  friend Figure operator+(const Figure& a, const Figure& b);
  friend Figure operator-(const Figure& a, const Figure& b);
  Figure operator-() const;
  bool is_negative() const;

  /// Half away from zero, as all rounding here is.
  Figure rounded(int scale) const;
  Money money(int scale) const;

  const std::string& text() const { return text_; }
  /// With "..." if it goes on past eight more decimals than `scale`.
  std::string value_text(int scale) const;

 private:
  friend class Multiplier;
  struct Fraction;
  enum class Shape : std::uint8_t { single, product, sum };

  Figure(Fraction value, std::string text, Shape shape);
  /// In brackets if it binds more loosely than `limit`.
  std::string text_within(Shape limit) const { return shape_ > limit ? '(' + text_ + ')' : text_; }

  std::shared_ptr<const Fraction> value_;
  std::string text_;
  Shape shape_ = Shape::single;
};

/// A Figure that many numbers are multiplied by. It works in 128 bits where they suffice.
class Multiplier {
 public:
  Multiplier(Figure figure, int scale);

  /// The product in minor units of that scale.
  Money times(const Decimal& number) const;

 private:
  Figure figure_;
  int scale_;
  Int128 numerator_ = 0;
  /// Zero if the fraction does not fit.
  Int128 denominator_ = 0;
};

}  // namespace clearday
