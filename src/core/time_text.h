// Times, dates and durations as files and people write them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/text.h"
#include "core/time.h"
#include "core/zone.h"

namespace clearday {

struct TimeStyle {
  /// A pattern such as "%d/%m/%Y %H:%M", or "epoch_" and a unit. Empty takes any spelling that has one meaning.
  std::string format;
  /// For times that have no offset. Without it they are refused.
  std::optional<Zone> zone;
};

/// Checks a TimeStyle's format.
Parsed<std::string> parse_time_format(std::string_view text);

Parsed<Instant> parse_instant(std::string_view text, const TimeStyle& style = {});
Parsed<Date> parse_date(std::string_view text, const TimeStyle& style = {});

/// HH:MM or HH:MM:SS, as the time since midnight.
Parsed<Duration> parse_time_of_day(std::string_view text);

/// A number and one of ns, us, ms, s, m, h and d (24 hours).
Parsed<Duration> parse_duration(std::string_view text);

/// parse_instant for a column of times. It remembers the dates that it has met, so each thread needs its own.
class InstantReader {
 public:
  explicit InstantReader(TimeStyle style);

  /// The common case, YYYY-MM-DD HH:MM:SS with or without a fraction and an offset. False means "ask `read`".
  bool read_quickly(std::string_view text, Instant& result);

  Parsed<Instant> read(std::string_view text);

  const TimeStyle& style() const { return style_; }

 private:
  struct KnownDate {
    std::uint64_t year_and_month = 0;
    std::uint64_t day_and_separator = ~std::uint64_t{0};
    Instant utc_midnight;
    std::optional<Duration> steady_offset;
  };

  bool learn(std::string_view text, KnownDate& date) const;

  TimeStyle style_;
  bool takes_iso_dates_;
  std::array<KnownDate, 512> dates_{};
};

inline bool InstantReader::read_quickly(std::string_view text, Instant& result) {
  if (text.size() < 19) return false;
  const char* at = text.data();
  const char* const end = at + text.size();

  const std::uint64_t year_and_month = load_word(at);
  const std::uint64_t day_and_separator = load_word(at + 8) & 0xffffff;
  KnownDate& date = dates_[((year_and_month + day_and_separator) * 0x9e3779b97f4a7c15) >> 55];
  if (date.year_and_month != year_and_month || date.day_and_separator != day_and_separator) [[unlikely]] {
    if (!learn(text, date)) return false;
  }

  const std::uint64_t clock = load_word(at + 11) ^ load_word("00:00:00");
  const std::uint64_t pairs = (clock * 10) + (clock >> 8);
  const std::uint64_t hours = pairs & 0xff;
  const std::uint64_t minutes = (pairs >> 24) & 0xff;
  const std::uint64_t seconds = (pairs >> 48) & 0xff;
  const std::uint64_t colons = clock & 0x0000ff0000ff0000;
  if ((non_digits(clock) | colons) != 0 || hours > 23 || minutes > 59 || seconds > 59) return false;
  result = date.utc_midnight + static_cast<std::int64_t>((hours * 3600) + (minutes * 60) + seconds) * second;

  at += 19;
  if (at != end && *at == '.') {
    static constexpr std::array<std::int64_t, 10> unit_ns = {0,      100'000'000, 10'000'000, 1'000'000, 100'000,
                                                             10'000, 1'000,       100,        10,        1};
    std::int64_t fraction = 0;
    std::size_t digits = 0;
    for (++at; at != end && is_digit(*at) && digits < 9; ++at, ++digits) fraction = (fraction * 10) + (*at - '0');
    if (digits == 0) return false;
    result.ns += fraction * unit_ns[digits];
  }
  if (end - at == 1) return *at == 'Z';
  if (at == end && date.steady_offset) {
    result = result - *date.steady_offset;
    return true;
  }
  if (end - at != 6 || (*at != '+' && *at != '-')) return false;
  const std::uint64_t offset = (load_word(end - 8) ^ load_word("___00:00")) >> 24;
  const std::uint64_t offset_pairs = (offset * 10) + (offset >> 8);
  const auto offset_hours = static_cast<std::int64_t>(offset_pairs & 0xff);
  const auto offset_minutes = static_cast<std::int64_t>((offset_pairs >> 24) & 0xff);
  if ((non_digits(offset) | (offset & 0xff0000)) != 0 || offset_hours > 23 || offset_minutes > 59) return false;
  result = result - (*at == '+' ? 1 : -1) * (offset_hours * hour + offset_minutes * minute);
  return true;
}

}  // namespace clearday
