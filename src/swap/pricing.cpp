#include "swap/pricing.h"

#include <boost/multiprecision/cpp_int.hpp>

#include "core/zone.h"

namespace clearday {
namespace {

using BigInteger = boost::multiprecision::cpp_int;

/// A product of decimals over a product of decimals, kept exact.
class Fraction {
 public:
  void multiply(const Decimal& factor) {
    numerator_ *= factor.units;
    exponent_ -= factor.scale;
  }

  void divide(const Decimal& divisor) {
    denominator_ *= divisor.units;
    exponent_ += divisor.scale;
  }

  Money rounded(int scale) && {
    BigInteger& scaled = exponent_ + scale > 0 ? numerator_ : denominator_;
    for (int rest = std::abs(exponent_ + scale); rest > 0; rest -= 18) scaled *= power_of_ten(std::min(rest, 18));
    const BigInteger magnitude = ((2 * abs(numerator_)) + denominator_) / (2 * denominator_);
    const Int128 units = (magnitude >> 64) != 0 ? Int128{1} << 64 : static_cast<Int128>(magnitude);
    return Money::from_wide(numerator_ < 0 ? -units : units);
  }

 private:
  BigInteger numerator_ = 1;
  BigInteger denominator_ = 1;
  int exponent_ = 0;
};

}  // namespace

int Instrument::days_charged(Date night) const {
  if (!triple_day) return 1;
  if (night.weekday() >= Weekday::saturday) return 0;
  return night.weekday() == *triple_day ? 3 : 1;
}

Money swap_amount(const Instrument& instrument, const NightTerms& terms, const Decimal& lots, const Decimal& open_price,
                  const Currency& currency) {
  Fraction amount;
  for (const Decimal& factor : {lots, terms.rate, Decimal{terms.days}, terms.conversion.multiplier})
    amount.multiply(factor);
  amount.divide(terms.conversion.divisor);
  switch (instrument.mode) {
    case SwapMode::quote_money: break;
    case SwapMode::points:
      amount.multiply(instrument.contract_size);
      amount.multiply(instrument.point);
      break;
    case SwapMode::percent_current:
    case SwapMode::percent_open:
      amount.multiply(instrument.contract_size);
      amount.multiply(instrument.mode == SwapMode::percent_open ? open_price : terms.price);
      amount.divide({Int128{100} * instrument.days_in_year});
      break;
  }
  return std::move(amount).rounded(currency.scale);
}

Instant swap_cutoff(Date night) { return Zone::named("America/New_York").first_instant_from({night, 17 * hour}); }

}  // namespace clearday
