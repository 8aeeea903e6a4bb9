#include "core/time_text.h"

#include "core/number_text.h"
#include "core/text.h"
#include "core/time_pattern.h"

namespace clearday {
namespace {

struct Unit {
  std::string_view name;
  Duration length;
};

constexpr std::array<Unit, 8> units = {{{"ns", nanosecond},
                                        {"us", {1000}},
                                        {"ms", millisecond},
                                        {"s", second},
                                        {"m", minute},
                                        {"min", minute},
                                        {"h", hour},
                                        {"d", twenty_four_hours}}};

// No country writes the month first with dots, or a day before a month after the year.
constexpr std::array<std::string_view, 10> plain_spellings = {"%Y-%m-%d", "%Y/%m/%d",    "%Y.%m.%d", "%d.%m.%Y",
                                                              "%Y%m%d",   "%d %b %Y",    "%d-%b-%Y", "%b %d, %Y",
                                                              "%b %d %Y", "%Y年%m月%d日"};
constexpr std::array<std::array<std::string_view, 2>, 2> rival_spellings = {
    {{"%d/%m/%Y", "%m/%d/%Y"}, {"%d-%m-%Y", "%m-%d-%Y"}}};

std::optional<Duration> unit_named(std::string_view name) {
  const auto* unit = std::ranges::find(units, name, &Unit::name);
  return unit == units.end() ? std::nullopt : std::optional(unit->length);
}

/// `count` units in nanoseconds, floored, if that is within the years that a Date may have.
std::optional<std::int64_t> floored_ns(const Decimal& count, Duration unit) {
  static const Int128 lowest = Date::of({Date::first_year, 1, 1}).value_or(Date{}).utc_midnight().ns;
  static const Int128 beyond = (Date::of({Date::last_year, 12, 31}).value_or(Date{}) + 1).utc_midnight().ns;
  Int128 ns = 0;
  if (__builtin_mul_overflow(count.units, Int128{unit.ns}, &ns)) return std::nullopt;
  if (count.scale > 0) ns = floor_divide(ns, power_of_ten(count.scale));
  return ns >= lowest && ns < beyond ? std::optional(static_cast<std::int64_t>(ns)) : std::nullopt;
}

Parsed<Instant> parse_epoch(std::string_view text, Duration unit) {
  const Parsed<Decimal> count = parse_decimal(text);
  if (!count) return std::unexpected(count.error());
  if (const std::optional<std::int64_t> ns = floored_ns(*count, unit)) return Instant{*ns};
  return std::unexpected(
      fmt::format("is outside the years {} to {}; check its unit", Date::first_year, Date::last_year));
}

Parsed<WrittenTime> match_any_spelling(std::string_view text) {
  for (const std::string_view pattern : plain_spellings) {
    const std::optional<WrittenTime> time = match_time(text, pattern);
    // Fourteen digits of an epoch number match the packed spelling too, but rarely with a real date.
    if (time && (pattern != "%Y%m%d" || Date::of(time->date))) return *time;
  }
  for (const auto& [day_first, month_first] : rival_spellings) {
    const std::optional<WrittenTime> time = match_time(text, day_first);
    if (!time) continue;
    if (time->date.day > 12 || time->date.day == time->date.month) return *time;
    if (time->date.month > 12) return match_time(text, month_first).value_or(*time);
    return std::unexpected(fmt::format(
        R"(is ambiguous, as the day or the month may come first; set time_format (--time-format) to "{}" or "{}")",
        day_first, month_first));
  }
  if (parse_decimal(text)) return std::unexpected(why_no_unit(text));
  return std::unexpected(
      "is not a date or time; write it like 2026-03-08T14:30:00Z, or set time_format (--time-format)");
}

struct ReadTime {
  WallTime wall;
  std::optional<Duration> offset;
};

Parsed<ReadTime> read_time(std::string_view text, const std::string& format) {
  if (text.empty()) return std::unexpected("is empty; give a time such as 2026-03-08T14:30:00Z");
  const auto match = [&](std::string_view spelling) -> Parsed<WrittenTime> {
    if (format.empty()) return match_any_spelling(spelling);
    if (const std::optional<WrittenTime> time = match_time(spelling, format)) return *time;
    return std::unexpected(fmt::format("does not fit the time format \"{}\"; correct one of them", format));
  };
  const Parsed<WrittenTime> time = is_ascii(text) ? match(text) : match(narrowed(text));
  if (!time) return std::unexpected(time.error());
  if (const std::optional<Date> date = Date::of(time->date))
    return ReadTime{{*date, time->since_midnight}, time->offset};
  return std::unexpected(
      fmt::format("is not a date on the calendar from {} to {}; correct it", Date::first_year, Date::last_year));
}

}  // namespace

std::optional<Duration> epoch_unit(std::string_view format) {
  if (!consume(format, "epoch_")) return std::nullopt;
  return unit_named(format).and_then([](Duration unit) { return unit <= second ? std::optional(unit) : std::nullopt; });
}

std::string why_no_unit(std::string_view text) {
  std::string meanings;
  for (const std::string_view unit : {"s", "ms", "us", "ns"}) {
    const Parsed<Instant> at = parse_epoch(text, unit_named(unit).value_or(second));
    meanings += fmt::format("{}in {} {}", meanings.empty() ? "" : ", ", unit, at ? to_string(*at) : "out of range");
  }
  return fmt::format(
      "is a number with no unit ({}); write it as a date, or give the unit: for ms, set time_format (--time-format) to "
      "epoch_ms, or give window --unit ms",
      meanings);
}

Parsed<std::string> parse_time_format(std::string_view text) {
  if (epoch_unit(text)) return std::string(text);
  std::string letters;
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 2)) {
    letters += at + 1 < text.size() ? text[at + 1] : ' ';
  }
  const auto has = [&](std::string_view any) { return letters.find_first_of(any) != std::string::npos; };
  if (letters.find_first_not_of(time_directives) != std::string::npos || !has("YyF") || !has("mbBF") || !has("dF") ||
      has("I") != has("p")) {
    return std::unexpected(
        "is not a time format; use epoch_s, epoch_ms, epoch_us, epoch_ns, or a pattern with a whole date, made of "
        "%Y %y %m %b %d, %H or %I with %p, %M %S %f %z");
  }
  return std::string(text);
}

Parsed<Instant> parse_instant(std::string_view text, const TimeStyle& style) {
  text = trimmed(text);
  if (const std::optional<Duration> unit = epoch_unit(style.format)) return parse_epoch(text, *unit);
  return read_time(text, style.format).and_then([&](const ReadTime& time) -> Parsed<Instant> {
    if (time.offset) return time.wall.at_offset(*time.offset);
    if (style.zone) return style.zone->resolve(time.wall);
    return std::unexpected("has no offset; add Z or an offset such as +08:00, or set zone (--zone)");
  });
}

Parsed<Date> parse_date(std::string_view text, const TimeStyle& style) {
  return read_time(trimmed(text), style.format).and_then([](const ReadTime& time) -> Parsed<Date> {
    if (time.wall.since_midnight == Duration{}) return time.wall.date;
    return std::unexpected("has a time of day; give the date alone, like 2026-03-08");
  });
}

Parsed<Date> parse_month(std::string_view text) {
  for (const std::string_view pattern : {"%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y"}) {
    const std::optional<WrittenTime> written = match_time(text, pattern);
    const std::optional<Date> first = written ? Date::of(written->date) : std::nullopt;
    if (first && written->since_midnight == Duration{} && !written->offset) return *first;
  }
  return std::unexpected("is not a month; write it like 2026-03");
}

Parsed<Duration> parse_time_of_day(std::string_view text) {
  const std::optional<WrittenTime> time = match_time(trimmed(text), "");
  if (!time || time->offset || !text.contains(':')) return std::unexpected("is not a time of day; write it like 17:00");
  return time->since_midnight;
}

Parsed<Duration> parse_duration(std::string_view text) {
  const std::size_t unit_at = std::min(text.find_first_not_of("0123456789. "), text.size());
  const Parsed<Decimal> count = parse_decimal(text.substr(0, unit_at));
  if (const std::optional<Duration> unit = unit_named(text.substr(unit_at)); count && unit) {
    if (const std::optional<std::int64_t> ns = floored_ns(*count, *unit)) return Duration{*ns};
  }
  return std::unexpected("is not a duration; write it like 500ms, 300s, 5m, 2h or 1d");
}

}  // namespace clearday
