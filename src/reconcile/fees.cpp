#include "reconcile/spec.h"

namespace clearday {
namespace {

Decimal rounded(const Decimal& value, int scale, FeeRounding rounding) {
  if (value.scale <= scale) return value + Decimal{0, scale};
  const Int128 unit = power_of_ten(value.scale - scale);
  const Int128 size = abs(value).units;
  const Int128 rest = size % unit;
  Int128 whole = size / unit;
  switch (rounding) {
    case FeeRounding::half_up: whole += rest >= unit - rest ? 1 : 0; break;
    case FeeRounding::half_even: whole += rest > unit - rest || (rest == unit - rest && whole % 2 == 1) ? 1 : 0; break;
    case FeeRounding::up: whole += rest > 0 ? 1 : 0; break;
    case FeeRounding::down: break;
  }
  return {value.units < 0 ? -whole : whole, scale};
}

}  // namespace

Decimal FeeTier::fee_on(const Decimal& amount, int currency_decimals) const {
  Decimal share{0, amount.scale + percent.scale + 2};
  if (share.scale > Decimal::max_scale || __builtin_mul_overflow(amount.units, percent.units, &share.units))
    throw Error(Code::overflow, "{}% of {} has too many digits to work out", to_string(percent), to_string(amount));
  const Decimal fee = rounded(share + fixed, decimals.value_or(currency_decimals), rounding);
  return std::min(std::max(fee, least.value_or(fee)), most.value_or(std::max(fee, least.value_or(fee))));
}

}  // namespace clearday
