#include "cli/window_options.h"

#include "core/time_text.h"

namespace clearday::cli {
namespace {

constexpr Duration largest_size = 36'500 * twenty_four_hours;

Parsed<Duration> parse_offset(std::string_view text) {
  const bool is_negative = consume(text, "-");
  return parse_duration(text).transform([&](Duration size) { return Duration{is_negative ? -size.ns : size.ns}; });
}

std::string column_from(const Invocation& given, std::string_view option) {
  if (given.has(option) && given.value(option).empty())
    throw Error(Code::bad_usage, "{} is empty; name a column", option);
  return given.has(option) ? given.value(option) : "";
}

void refuse_beside(const Invocation& given, std::string_view chosen, std::initializer_list<std::string_view> others) {
  for (const std::string_view other : others) {
    if (given.has(other)) throw Error(Code::bad_usage, "{} does not go with {}", other, chosen);
  }
}

}  // namespace

Options windowing_options() {
  return {{"--size", "DURATION", "Fixed windows of this length, from 1ns up, like 5s"},
          {"--origin", "INSTANT", "Where one of them starts (default: 1970-01-01T00:00:00Z)"},
          {"--offset", "DURATION", "Or how far that is from 1970, like 30m or -8h"},
          {"--period", "UNIT", "Or calendar windows: hour, day, week or month, in a zone"},
          {"--cutoff", "HH:MM", "The wall time at which a day starts (default: midnight)"},
          {"--cutoff-ends-day", "", "The cut-off ends the day, which so starts on the date before", Option::Use::flag}};
}

Options time_options() {
  return Options{{"--time", "COLUMN", "The column of times"},
                 {"--unit", "UNIT", "They are counted from 1970 in s, ms, us or ns"}} +
         file_options();
}

Options aggregate_options() {
  return {{"--key", "COLUMN", "Keep these apart; repeat it for several", Option::Use::repeated},
          {"--sum", "COLUMN", "The amounts to add up"},
          {"--zone-column", "COLUMN", "Each row's zone, for calendar windows"},
          {"--zones", "FILE", "Or a table of each key and its zone"}};
}

Options live_options() {
  using enum Option::Use;
  return {{"--delay", "DURATION", "Live: how far out of order a source's rows may come (default: 0s)"},
          {"--lateness", "DURATION", "Live: how long after it closes a window is still revised (default: 0s)"},
          {"--late", "FILE",
           "Live: where rows that are later still, or bad, go (default: beside --out, or standard error)"},
          {"--source-column", "COLUMN", "Live: each source in it has its own watermark"},
          {"--source", "NAME", "Live: one to wait for from the start; repeat it for several", repeated},
          {"--idle", "DURATION", "Live: stop waiting for a source that is silent this long"},
          {"--heartbeat", "COLUMN", "Live: a row with anything in it there only tells the time"},
          {"--arrival", "COLUMN", "Live: when each row was received, to measure silence and skew by"},
          {"--max-skew", "DURATION", "Live: how far ahead one row may move the watermark (default: 5m)"},
          {"--follow", "", "Live: at the end of the file, wait for more", flag},
          {"--checkpoint", "FILE", "Live: go on from here after a kill; it needs --out"},
          {"--checkpoint-every", "DURATION", "Live: how often to write it (default: 1s)"}};
}

Windowing windowing_from(const Invocation& given) {
  if (given.has("--size") == given.has("--period"))
    throw Error(Code::bad_usage, "give either --size, like 5s, or --period hour, day, week or month");
  if (const std::optional<Duration> size = given.parsed("--size", parse_duration)) {
    refuse_beside(given, "--size", {"--cutoff", "--cutoff-ends-day", "--zone-column", "--zones"});
    if (given.has("--origin")) refuse_beside(given, "--origin", {"--offset"});
    if (*size < nanosecond || *size > largest_size) throw Error(Code::bad_usage, "--size must be from 1ns to 36500d");
    return {
        size,
        given.instant("--origin").value_or(Instant{} + given.parsed("--offset", parse_offset).value_or(Duration{}))};
  }
  refuse_beside(given, "--period; use --cutoff", {"--origin", "--offset"});
  const auto unit = parsed_or_refuse(parse_enum<CalendarUnit>(given.value("--period"), calendar_unit_names), "--period",
                                     given.value("--period"));
  if (unit == CalendarUnit::hour) refuse_beside(given, "--period hour", {"--cutoff", "--cutoff-ends-day"});
  if (given.has("--zones")) refuse_beside(given, "--zones", {"--zone-column"});
  if (!given.has("--zone") && !given.has("--zone-column") && !given.has("--zones"))
    throw Error(Code::bad_usage, "--period needs a zone: give --zone, such as UTC or Europe/Berlin");
  return {
      .unit = unit,
      .cutoff = LocalDays::cut_at(Zone::named("UTC"), given.parsed("--cutoff", parse_time_of_day).value_or(Duration{}),
                                  given.has("--cutoff-ends-day"))
                    .cutoff};
}

EventSpec time_spec_from(const Invocation& given) {
  constexpr std::array<std::string_view, 4> units = {"s", "ms", "us", "ns"};
  if (!given.has("--time")) throw Error(Code::bad_usage, "--time is required: name the column of times");
  EventSpec spec{.read = given.read_options(),
                 .time = column_from(given, "--time"),
                 .source = column_from(given, "--source-column"),
                 .arrival = column_from(given, "--arrival")};
  if (const auto unit = given.parsed(
          "--unit", [&](std::string_view text) { return parse_choice(text == "µs" ? "us" : text, units); })) {
    refuse_beside(given, "--unit", {"--time-format"});
    spec.read.time.format = fmt::format("epoch_{}", units[*unit]);
  }
  return spec;
}

EventSpec event_spec_from(const Invocation& given) {
  EventSpec spec = time_spec_from(given);
  spec.windowing = windowing_from(given);
  spec.key = given.all("--key");
  spec.sum = column_from(given, "--sum");
  spec.zone_column = column_from(given, "--zone-column");
  spec.heartbeat = column_from(given, "--heartbeat");
  if (given.has("--zones") && spec.key.empty()) throw Error(Code::bad_usage, "--zones needs --key");
  if (given.has("--zones")) spec.zones_by_key = read_zones(given.value("--zones"));
  return spec;
}

Path input_path(const Invocation& given, std::string_view option) {
  return !given.has(option) || given.value(option) == "-" ? "/dev/stdin" : given.value(option);
}

}  // namespace clearday::cli
