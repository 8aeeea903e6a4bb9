#include "core/money.h"

#include <array>
#include <limits>

#include "core/text.h"

namespace clearday {
namespace {

// The range is symmetric, so that negation cannot overflow.
constexpr Int128 largest = std::numeric_limits<std::int64_t>::max();

// ISO 4217's currencies and funds, and those lately withdrawn, by number of decimals.
constexpr std::array<std::string_view, 5> codes_by_scale = {
    "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    "",
    "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF "
    "CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK "
    "HTG HUF IDR ILS INR IRR JMD KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR "
    "MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB SAR SBD SCR SDG SEK SGD SHP "
    "SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY TTD TWD TZS UAH USD USN UYU UZS VED VES WST XAD XCD XCG "
    "YER ZAR ZMW ZWG ZWL",
    "BHD IQD JOD KWD LYD OMR TND",
    "CLF UYW",
};

}  // namespace

Money Money::from_wide(Int128 minor_units) {
  if (minor_units > largest || minor_units < -largest) {
    throw Error(Code::overflow, "a total would pass the {} minor units that the ledger holds", largest);
  }
  return {static_cast<std::int64_t>(minor_units)};
}

Parsed<Money> Currency::exactly(const Decimal& amount) const {
  const Decimal value = amount.scale > scale ? normalized(amount) : amount;
  if (value.scale > scale) {
    return std::unexpected(fmt::format("has more decimals than the {} of {}; round it at its source", scale, code));
  }
  if (abs(value) > Decimal{largest, scale}) {
    return std::unexpected(fmt::format("is above the {} that the ledger holds", to_string(Decimal{largest, scale})));
  }
  return Money{static_cast<std::int64_t>(value.units * power_of_ten(scale - value.scale))};
}

Parsed<std::string> parse_currency_code(std::string_view text) {
  const auto fits = [](char c) { return is_letter(c) || is_digit(c); };
  if (text.size() < 2 || text.size() > 12 || !std::ranges::all_of(text, fits)) {
    return std::unexpected("is not a currency; give a code such as USD");
  }
  return upper_case(text);
}

std::map<std::string, int> iso_4217_scales() {
  std::map<std::string, int> scales;
  for (std::size_t scale = 0; scale < codes_by_scale.size(); ++scale) {
    const std::string_view codes = codes_by_scale[scale];
    for (std::size_t at = 0; at < codes.size(); at += 4) scales.emplace(codes.substr(at, 3), static_cast<int>(scale));
  }
  return scales;
}

}  // namespace clearday
