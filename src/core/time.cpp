#include "core/time.h"

#include <chrono>

namespace clearday {
namespace {

void append_digits(std::string& out, std::int64_t value, std::size_t width) {
  out.append(width, '0');
  for (auto digit = out.rbegin(); value > 0; value /= 10, ++digit) *digit = static_cast<char>('0' + (value % 10));
}

void append_date(std::string& out, Date date) {
  const YearMonthDay civil = date.civil();
  append_digits(out, civil.year, 4);
  append_digits(out += '-', civil.month, 2);
  append_digits(out += '-', civil.day, 2);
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
  const std::int64_t clock_ns = at.ns - date.utc_midnight().ns;
  append_date(out, date);
  append_digits(out += 'T', clock_ns / hour.ns, 2);
  append_digits(out += ':', clock_ns / minute.ns % 60, 2);
  append_digits(out += ':', clock_ns / second.ns % 60, 2);
  if (std::int64_t fraction = clock_ns % second.ns; fraction != 0) {
    std::size_t width = 9;
    for (; fraction % 1000 == 0; fraction /= 1000) width -= 3;
    append_digits(out += '.', fraction, width);
  }
  out += 'Z';
}

std::string to_string(Instant at) {
  std::string text;
  append_to(text, at);
  return text;
}

std::string to_string(Date date) {
  std::string text;
  append_date(text, date);
  return text;
}

}  // namespace clearday
