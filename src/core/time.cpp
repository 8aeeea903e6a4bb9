#include "core/time.h"

#include <array>
#include <chrono>

namespace clearday {
namespace {

template <int Width>
void write_digits(char* out, std::int64_t value) {
  auto rest = static_cast<std::uint32_t>(value);
  for (int i = Width - 1; i >= 0; --i, rest /= 10) out[i] = static_cast<char>('0' + (rest % 10));
}

std::chrono::sys_days to_chrono(Date date) { return std::chrono::sys_days(std::chrono::days(date.days_since_1970)); }

}  // namespace

std::optional<Date> Date::of(YearMonthDay civil) {
  if (civil.year < first_year || civil.year > last_year) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(civil.year) / civil.month / civil.day;
  if (!date.ok()) return std::nullopt;
  return Date{static_cast<std::int32_t>(std::chrono::sys_days(date).time_since_epoch().count())};
}

std::optional<Date> Date::nearest_to(Date other, int month, int day) {
  const YearMonthDay civil = other.civil();
  return of({civil.year + (civil.month - month > 6 ? 1 : 0) - (month - civil.month > 6 ? 1 : 0), month, day});
}

YearMonthDay Date::civil() const {
  const std::chrono::year_month_day date(to_chrono(*this));
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

Weekday Date::weekday() const {
  return static_cast<Weekday>(std::chrono::weekday(to_chrono(*this)).iso_encoding() - 1);
}

void append_to(std::string& out, Instant at) {
  const Date date = Date::in_utc(at);
  const YearMonthDay civil = date.civil();
  const std::int64_t clock_ns = at.ns - date.utc_midnight().ns;
  const std::int64_t fraction = clock_ns % second.ns;
  std::array text = std::to_array("0000-00-00T00:00:00.000000000");
  write_digits<4>(text.data(), civil.year);
  write_digits<2>(&text[5], civil.month);
  write_digits<2>(&text[8], civil.day);
  write_digits<2>(&text[11], clock_ns / hour.ns);
  write_digits<2>(&text[14], clock_ns / minute.ns % 60);
  write_digits<2>(&text[17], clock_ns / second.ns % 60);
  write_digits<9>(&text[20], fraction);
  std::size_t size = fraction == 0 ? 19 : 29;
  for (std::int64_t rest = fraction; rest != 0 && rest % 1000 == 0; rest /= 1000) size -= 3;
  text[size] = 'Z';
  out.append(text.data(), size + 1);
}

std::string to_string(Instant at) {
  std::string text;
  append_to(text, at);
  return text;
}

std::string to_string(Date date) { return to_string(date.utc_midnight()).substr(0, 10); }

}  // namespace clearday
