#include "swap/figure.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace clearday {
namespace {

using BigInteger =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

BigInteger ten_to(int exponent) { return pow(BigInteger(10), static_cast<unsigned>(exponent)); }

template <class Integer>
Integer rounded_quotient(const Integer& numerator, const Integer& denominator) {
  Integer quotient = numerator / denominator;
  const Integer rest = numerator < 0 ? (quotient * denominator) - numerator : numerator - (quotient * denominator);
  if (rest < denominator - rest) return quotient;
  return numerator < 0 ? quotient - 1 : quotient + 1;
}

bool fits(const BigInteger& number) { return (abs(number) >> 120) == 0; }

}  // namespace

/// In lowest terms, over a denominator above zero.
struct Figure::Fraction {
  BigInteger numerator;
  BigInteger denominator;

  Fraction(const BigInteger& top, const BigInteger& bottom) {
    ensure(bottom != 0, "a divisor is not zero");
    const BigInteger common = gcd(top, bottom) * bottom.sign();
    numerator = top / common;
    denominator = bottom / common;
  }

  BigInteger units(int scale) const { return rounded_quotient(numerator * ten_to(scale), denominator); }
};

Figure::Figure(Fraction value, std::string text, Shape shape)
    : value_(std::make_shared<Fraction>(std::move(value))), text_(std::move(text)), shape_(shape) {}

Figure::Figure() : Figure({1, 1}, "", Shape::single) {}

Figure::Figure(const Decimal& value, std::string_view label)
    : Figure({value.units, ten_to(value.scale)},
             fmt::format("{}{}{}", to_string(value), label.empty() ? "" : " ", label), Shape::single) {}

Figure operator*(const Figure& a, const Figure& b) {
  if (a.text_.empty() || b.text_.empty()) return a.text_.empty() ? b : a;
  using enum Figure::Shape;
  return {{a.value_->numerator * b.value_->numerator, a.value_->denominator * b.value_->denominator},
          fmt::format("{} × {}", a.text_within(product), b.text_within(product)),
          product};
}

Figure operator/(const Figure& a, const Figure& b) {
  using enum Figure::Shape;
  return {{a.value_->numerator * b.value_->denominator, a.value_->denominator * b.value_->numerator},
          fmt::format("{} / {}", a.text_.empty() ? "1" : a.text_within(product), b.text_within(single)),
          product};
}

Figure operator+(const Figure& a, const Figure& b) {
  return {{(a.value_->numerator * b.value_->denominator) + (b.value_->numerator * a.value_->denominator),
           a.value_->denominator * b.value_->denominator},
          fmt::format("{} + {}", a.text_, b.text_),
          Figure::Shape::sum};
}

Figure operator-(const Figure& a, const Figure& b) {
  Figure difference = a + -b;
  difference.text_ = fmt::format("{} - {}", a.text_, b.text_within(Figure::Shape::product));
  return difference;
}

Figure Figure::operator-() const {
  const bool needs_brackets = shape_ == Shape::sum || text_.starts_with('-');
  return {{-value_->numerator, value_->denominator},
          needs_brackets ? "-(" + text_ + ')' : '-' + text_,
          needs_brackets ? Shape::single : shape_};
}

bool Figure::is_negative() const { return value_->numerator < 0; }

Figure Figure::rounded(int scale) const {
  return {{value_->units(scale), ten_to(scale)},
          fmt::format("[{}, rounded to {}]", text_, to_string(Decimal{money(scale).minor_units, scale})),
          Shape::single};
}

Money Figure::money(int scale) const {
  const BigInteger units = value_->units(scale);
  return Money::from_wide(fits(units) ? static_cast<Int128>(units) : Int128{1} << 64);
}

std::string Figure::value_text(int scale) const {
  const int shown = scale + 8;
  const BigInteger scaled = value_->numerator * ten_to(shown);
  const BigInteger units = abs(scaled) / value_->denominator;
  ensure(fits(units), "an amount that the ledger holds can be shown");
  const Decimal size{static_cast<Int128>(units), shown};
  const bool is_exact = scaled % value_->denominator == 0;
  return fmt::format("{}{}{}", is_negative() ? "-" : "", to_string(is_exact ? normalized(size) : size),
                     is_exact ? "" : "...");
}

Multiplier::Multiplier(Figure figure, int scale) : figure_(std::move(figure)), scale_(scale) {
  const Figure::Fraction scaled(figure_.value_->numerator * ten_to(scale), figure_.value_->denominator);
  if (!fits(scaled.numerator) || !fits(scaled.denominator)) return;
  numerator_ = static_cast<Int128>(scaled.numerator);
  denominator_ = static_cast<Int128>(scaled.denominator);
}

Money Multiplier::times(const Decimal& number) const {
  Int128 top = 0;
  Int128 bottom = 0;
  if (denominator_ == 0 || __builtin_mul_overflow(number.units, numerator_, &top) ||
      __builtin_mul_overflow(power_of_ten(number.scale), denominator_, &bottom))
    return (Figure(number, "") * figure_).money(scale_);
  return Money::from_wide(rounded_quotient(top, bottom));
}

}  // namespace clearday
