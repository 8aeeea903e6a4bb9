#include <gtest/gtest.h>

#include "core/money.h"
#include "core/number_text.h"
#include "core/period.h"
#include "core/time_text.h"

namespace clearday {
namespace {

template <class T>
std::string shown(const Parsed<T>& parsed) {
  return parsed ? to_string(*parsed) : parsed.error();
}

Decimal number(std::string_view text) { return parse_decimal(text).value(); }

TEST(Numbers, TakeTheSpellingsThatHaveOneMeaning) {
  for (const auto& [text, expected] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"0.10", "0.10"},
           {".11", "0.11"},
           {"75.", "75"},
           {"+3", "3"},
           {"-0.005", "-0.005"},
           {"(12.50)", "-12.50"},
           {"12.50-", "-12.50"},
           {"−4", "-4"},
           {"1,234.56", "1234.56"},
           {"1,234,567", "1234567"},
           {"12,34,567.8", "1234567.8"},
           {"1'234.50", "1234.50"},
           {"1\u202f234.5", "1234.5"},
           {"-$5.00", "-5.00"},
           {"１２.５", "12.5"},
           {"123456789012345678.123456789012345678", "123456789012345678.123456789012345678"}}) {
    EXPECT_EQ(shown(parse_decimal(text)), expected) << text;
  }
  EXPECT_EQ(shown(parse_decimal("1.234,5", {','})), "1234.5");
  EXPECT_EQ(shown(parse_decimal("1.234", {',', NumberStyle::Basis::declared})), "1234");
}

TEST(Numbers, RefuseTheRestWithTheCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"", "is empty"},
           {".", "not a number"},
           {"-", "not a number"},
           {"--1", "not a number"},
           {"12,3,4", "not a number"},
           {"1.2.3", "not a number"},
           {"NaN", "not a number"},
           {"1 2", "not a number"},
           {"1,234", "ambiguous"},
           {"12,50", "decimal mark"},
           {"1.5E+11", "exponent"},
           {"1234567890123456789012345678901234567", "too long"}}) {
    EXPECT_TRUE(shown(parse_decimal(text)).contains(cause)) << text << ": " << shown(parse_decimal(text));
  }
}

TEST(Decimals, CompareAndAddAcrossScales) {
  EXPECT_EQ(number("1.5"), number("1.500"));
  EXPECT_LT(number("0.30000000000000000000000001"), number("0.300000000000000000000001"));
  EXPECT_GT(number("100000000000000000000"), number("0.000000000000000000000000000001"));
  EXPECT_LT(number("-100000000000000000000"), number("-0.000000000000000000000000000001"));
  EXPECT_EQ(to_string(number("0.1") + number("0.25") - number("1")), "-0.65");
  EXPECT_THROW(number("100000000000000000000") + number("0.000000000000000000000000000001"), Error);
}

TEST(Money, RefusesExcessDecimalsAndOverflow) {
  const Currency dinar{"KWD", 3};
  EXPECT_EQ(dinar.exactly(number("1.2500")), Money{1250});
  EXPECT_FALSE(dinar.exactly(number("1.2501")));
  EXPECT_EQ(dinar.exactly(number("9223372036854775.807")), Money{9223372036854775807});
  EXPECT_FALSE(dinar.exactly(number("9223372036854775.808")));
  EXPECT_THROW(Money{9223372036854775807} + Money{1}, Error);
}

TEST(Sizes, ArePowersOf1024) {
  EXPECT_EQ(parse_byte_size("4G"), 4294967296U);
  EXPECT_EQ(parse_byte_size("1.5 GiB"), 1610612736U);
  EXPECT_EQ(parse_byte_size("512mb"), 536870912U);
  EXPECT_FALSE(parse_byte_size("lots"));
}

TEST(Times, TakeTheSpellingsThatHaveOneMeaning) {
  const TimeStyle shanghai{.zone = Zone::named("Asia/Shanghai")};
  for (const std::string_view text :
       {"2026-03-18T06:30:00Z", "2026-03-18t06:30:00z", "2026-03-18 12:15:00+05:45", "2026/03/17 22:30:00 -0800",
        "2026-03-18 14:30", "18.03.2026 14:30:00", "18/03/2026 14:30", "3/18/2026 2:30 PM", "18 Mar 2026 14:30",
        "March 18, 2026, 2:30:00 pm", "20260318143000", "20260318T063000Z", "2026年3月18日 14：30：00",
        "2026-03-18 06:30:00 UTC", "2026-03-18 14:30:00 GMT+8"}) {
    EXPECT_EQ(shown(parse_instant(text, shanghai)), "2026-03-18T06:30:00Z") << text;
  }
}

TEST(Times, FloorExcessDigits) {
  EXPECT_EQ(shown(parse_instant("2023-02-28T23:59:59.9999999999Z")), "2023-02-28T23:59:59.999999999Z");
  EXPECT_EQ(shown(parse_instant("1746126536.001001001", {"epoch_s"})), "2025-05-01T19:08:56.001001001Z");
  EXPECT_EQ(shown(parse_instant("1638842483690000000", {"epoch_ns"})), "2021-12-07T02:01:23.690Z");
  EXPECT_EQ(shown(parse_instant("-0.5", {"epoch_ns"})), "1969-12-31T23:59:59.999999999Z");
}

TEST(Times, AreNeverGuessed) {
  const TimeStyle new_york{.zone = Zone::named("America/New_York")};
  EXPECT_TRUE(shown(parse_instant("2026-03-08 10:00:00")).contains("no offset"));
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"2026-03-08 02:30:00", "does not exist"},
           {"2026-11-01 01:30:00", "happens twice"},
           {"03/04/2026 10:00", "ambiguous"},
           {"2026-02-30 10:00:00", "calendar"},
           {"9999-12-31 00:00:00", "calendar"},
           {"1772928000", "no unit"},
           {"2026-03-08 24:00:00", "not a date or time"},
           {"2026-03-08 10:00:00 EST", "not a date or time"}}) {
    EXPECT_TRUE(shown(parse_instant(text, new_york)).contains(cause)) << text;
  }
}

Date day_in(std::string_view zone, std::string_view instant) {
  return LocalDays{Zone::named(zone), {}}.day_of(parse_instant(instant).value());
}

// At 02:31Z the clock fell from 00:01 on the 29th to 23:01 on the 28th.
TEST(Days, DoNotRunBackwardsWithTheClock) {
  EXPECT_EQ(to_string(day_in("America/St_Johns", "2006-10-29T02:29:59Z")), "2006-10-28");
  EXPECT_EQ(to_string(day_in("America/St_Johns", "2006-10-29T03:00:00Z")), "2006-10-29");
}

TEST(Days, PassOverASkippedDate) {
  EXPECT_EQ(to_string(day_in("Pacific/Apia", "2011-12-30T09:59:59.999999999Z")), "2011-12-29");
  EXPECT_EQ(to_string(day_in("Pacific/Apia", "2011-12-30T10:00:00Z")), "2011-12-31");
}

// Each is from a public report of stale or misread tzdata.
TEST(Zones, FollowCurrentRules) {
  for (const auto& [zone, instant, hours] : std::initializer_list<std::tuple<std::string_view, std::string_view, int>>{
           {"Asia/Almaty", "2024-03-04T18:30:00Z", 5},
           {"America/Santiago", "2022-09-10T13:00:00Z", -4},
           {"America/Vancouver", "2027-01-15T12:00:00Z", -7},
           {"America/Vancouver", "2026-04-27T19:00:00Z", -7},
           {"Europe/Amsterdam", "2022-11-30T14:28:00Z", 1},
           {"America/New_York", "2090-07-01T00:00:00Z", -4}}) {
    EXPECT_EQ(Zone::named(zone).offset_at(parse_instant(instant).value()), hours * hour) << zone;
  }
}

}  // namespace
}  // namespace clearday
