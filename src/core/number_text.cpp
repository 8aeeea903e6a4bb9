#include "core/number_text.h"

#include <array>
#include <string>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::array<std::string_view, 6> currency_symbols = {"$", "€", "£", "¥", "￥", "₹"};

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

void strip_currency_symbol(std::string_view& text) {
  if (text.empty() || (is_digit(text.front()) && is_digit(text.back()))) return;
  for (const std::string_view symbol : currency_symbols) {
    if (text.ends_with(symbol)) {
      text = trimmed(text.substr(0, text.size() - symbol.size()));
    } else if (consume(text, symbol)) {
      text = trimmed(text);
    }
  }
}

/// Leaves the digits and marks, and says whether the number is negative.
bool strip_sign(std::string_view& text) {
  strip_currency_symbol(text);
  bool negative = true;
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
  } else if (text.ends_with('-')) {
    text.remove_suffix(1);
  } else if (!consume(text, "-")) {
    negative = false;
    consume(text, "+");
  }
  strip_currency_symbol(text);
  return negative;
}

/// One to three digits, `sign` and three digits: thousands to some readers and decimals to others.
bool reads_two_ways(std::string_view text, char sign) {
  return text.size() >= 5 && text.size() <= 7 && text[text.size() - 4] == sign && text.front() != '0' &&
         all_digits(text.substr(0, text.size() - 4)) && all_digits(text.substr(text.size() - 3));
}

/// Digits alone, or in groups of three, or in India's groups of two before the last three.
bool is_whole_part(std::string_view text, char mark) {
  const std::size_t first = text.find_first_not_of("0123456789");
  if (first == std::string_view::npos) return true;
  const char separator = text[first];
  if (first == 0 || first > 3 || text.front() == '0') return false;
  if (separator != other_mark(mark) && separator != ' ' && separator != '\'') return false;
  const std::string_view groups = text.substr(first);
  const auto fits = [&](std::size_t width) {
    if (groups.size() < 4 || (groups.size() - 4) % (width + 1) != 0 || first > width) return false;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const bool starts_group = i % (width + 1) == 0 && i + 4 <= groups.size();
      if (starts_group ? groups[i] != separator : !is_digit(groups[i])) return false;
    }
    return true;
  };
  return fits(3) || fits(2);
}

bool is_number(std::string_view text, char mark) {
  const std::size_t at = std::min(text.find(mark), text.size());
  return text.size() > (at < text.size() ? 1U : 0U) && is_whole_part(text.substr(0, at), mark) &&
         all_digits(text.substr(std::min(at + 1, text.size())));
}

std::string why_not_a_number(std::string_view text, char mark) {
  if (is_number(text, other_mark(mark))) {
    return fmt::format(
        R"(does not fit the decimal mark "{}"; correct it, or set decimal_mark (--decimal-mark) to "{}")", mark,
        other_mark(mark));
  }
  const std::size_t exponent = text.find_first_of("eE");
  if (exponent != std::string_view::npos && is_number(text.substr(0, exponent), mark)) {
    return "has an exponent, so digits may have been lost; export it again with all its digits";
  }
  return fmt::format("is not a number; write it like 1234{}56", mark);
}

Parsed<Decimal> parse_ascii(std::string_view text, NumberStyle style) {
  if (text.empty()) return std::unexpected("is empty; give a number");
  const bool negative = strip_sign(text);
  if ((style.basis == NumberStyle::Basis::assumed && reads_two_ways(text, style.mark)) ||
      (style.basis != NumberStyle::Basis::declared && reads_two_ways(text, other_mark(style.mark)))) {
    return std::unexpected(
        R"(is ambiguous, as the mark may separate thousands or decimals; set decimal_mark (--decimal-mark) to "." or ",")");
  }
  if (style.basis == NumberStyle::Basis::assumed && is_number(text, other_mark(style.mark)) &&
      !is_number(text, style.mark))
    style.mark = other_mark(style.mark);
  if (!is_number(text, style.mark)) return std::unexpected(why_not_a_number(text, style.mark));

  const std::size_t mark_at = text.find(style.mark);
  std::size_t scale = mark_at == std::string_view::npos ? 0 : text.size() - mark_at - 1;
  for (; scale > Decimal::max_scale && text.ends_with('0'); --scale) text.remove_suffix(1);
  Int128 units = 0;
  int digits = 0;
  for (const char c : text) {
    if (!is_digit(c) || (digits == 0 && c == '0')) continue;
    if (++digits > Decimal::max_digits) break;
    units = (units * 10) + (c - '0');
  }
  if (digits > Decimal::max_digits || scale > Decimal::max_scale) {
    return std::unexpected(fmt::format("is too long; a number has at most {} digits, {} of them decimals",
                                       Decimal::max_digits, Decimal::max_scale));
  }
  return Decimal{negative ? -units : units, static_cast<int>(scale)};
}

}  // namespace

Parsed<Decimal> parse_decimal(std::string_view text, NumberStyle style) {
  text = trimmed(text);
  return is_ascii(text) ? parse_ascii(text, style) : parse_ascii(narrowed(text), style);
}

std::optional<Decimal> parse_scientific(std::string_view text) {
  const std::size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  const Parsed<Decimal> digits = parse_decimal(text.substr(0, exponent_at));
  const Parsed<std::int64_t> exponent =
      exponent_at == text.size() ? 0
                                 : parse_integer(text.substr(exponent_at + 1), -Decimal::max_scale, Decimal::max_scale);
  if (!digits || !exponent) return std::nullopt;
  Decimal value{digits->units, digits->scale - static_cast<int>(*exponent)};
  if (value.scale < 0 &&
      __builtin_mul_overflow(value.units, power_of_ten(-std::exchange(value.scale, 0)), &value.units))
    return std::nullopt;
  return value.scale <= Decimal::max_scale ? std::optional(value) : std::nullopt;
}

std::optional<char> observed_decimal_mark(std::span<const std::string_view> samples) {
  std::ptrdiff_t lead_of_point = 0;
  for (const std::string_view sample : samples) {
    lead_of_point += parse_decimal(sample, {'.', NumberStyle::Basis::declared}).has_value() ? 1 : 0;
    lead_of_point -= parse_decimal(sample, {',', NumberStyle::Basis::declared}).has_value() ? 1 : 0;
  }
  if (lead_of_point == 0) return std::nullopt;
  return lead_of_point > 0 ? '.' : ',';
}

Parsed<std::uint64_t> parse_byte_size(std::string_view text) {
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789. "), text.size());
  const Parsed<Decimal> count = parse_decimal(text.substr(0, unit_at));
  std::string_view unit = text.substr(unit_at);
  const std::size_t step = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(to_lower(unit[0]));
  const std::size_t shift = step == std::string_view::npos ? 0 : 10 * (step + 1);
  if (shift > 0) {
    unit.remove_prefix(1);
    consume(unit, "i");
  }
  consume(unit, "b");
  if (!count || !unit.empty() || count->units >> (62 - shift) != 0) {
    return std::unexpected("is not a size; write it like 512M or 4G");
  }
  return static_cast<std::uint64_t>((count->units << shift) / power_of_ten(count->scale));
}

Parsed<std::int64_t> parse_integer(std::string_view text, std::int64_t low, std::int64_t high) {
  const Parsed<Decimal> number = parse_decimal(text).transform(normalized);
  if (!number || number->scale != 0 || number->units < low || number->units > high) {
    return std::unexpected(fmt::format("is not a whole number from {} to {}", low, high));
  }
  return static_cast<std::int64_t>(number->units);
}

}  // namespace clearday
