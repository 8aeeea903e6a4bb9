#include "core/period.h"

#include "cli/commands.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const auto unit = parsed_or_refuse(parse_enum<PeriodUnit>(given.value("unit"), period_unit_names), "the period",
                                     given.value("unit"));
  const auto days = LocalDays::cut_at(Zone::named(given.value("--zone")),
                                      given.parsed("--cutoff", parse_time_of_day).value_or(Duration{}),
                                      given.has("--cutoff-ends-day"));
  const Interval period = days.bounds(Period::holding(unit, given.date("date")));
  if (given.json()) {
    print(Object().add("start", to_string(period.start)).add("end", to_string(period.end)).text() + '\n');
    return Status::done;
  }
  List list({{"start"}, {"end"}}, List::style_for(false));
  list.add({to_string(period.start), to_string(period.end)});
  list.finish();
  return Status::done;
}

}  // namespace

Command period_command() {
  using enum Option::Use;
  return {"period",
          "Show when a local day, week or month starts and ends",
          "day 2026-03-08 --zone America/New_York",
          {{"unit", "UNIT", "day, week or month", required},
           {"date", "DATE", "A date in the period", required},
           {"--zone", "ZONE", "An IANA zone, like Europe/Berlin", required},
           {"--cutoff", "HH:MM", "The wall time at which a day starts (default: midnight)"},
           {"--cutoff-ends-day", "", "The cut-off ends the day, which so starts on the date before", flag}},
          run};
}

}  // namespace clearday::cli
