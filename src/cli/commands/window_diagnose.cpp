#include "cli/commands.h"
#include "cli/list_file.h"
#include "cli/output.h"
#include "cli/window_options.h"
#include "windows/diagnosis.h"
#include "windows/watermark.h"

namespace clearday::cli {
namespace {

Status trace(const Invocation& given) {
  EventSpec spec = event_spec_from(given);
  const std::string where = given.has("--where") ? given.value("--where") : "";
  if (given.has("--line") == where.contains('='))
    throw Error(Code::bad_usage, "name the row with either --line N or --where COLUMN=TEXT");
  spec.label = where.substr(0, where.find('='));
  const auto line = given.parsed("--line", [](std::string_view text) {
    return parse_integer(text, 1, std::numeric_limits<std::uint32_t>::max());
  });
  Record record(given.json());
  for (const auto& [name, value] : trace_row(spec, input_path(given, "file"), line, where.substr(where.find('=') + 1)))
    record.add(name, value);
  record.finish();
  return Status::done;
}

Status profile(const Invocation& given) {
  using enum ListColumn::Type;
  const EventSpec spec = time_spec_from(given);
  const TimeProfile found = profile_times(
      spec, input_path(given, "file"), given.parsed("--max-skew", parse_duration).value_or(WatermarkRules().most_skew));
  Record record(given.json());
  record.add("rows", found.lateness.rows)
      .add("first", to_string(found.span.start))
      .add("last", to_string(found.span.end));
  record.add("precision", duration_text(found.precision.ns)).add("decimals", found.decimals_written);
  record.add("warning", found.has_steps_of_a_double
                            ? "the times have the steps of a double, and have probably passed through one"
                            : "");
  record.add("lateness_p50", duration_text(found.lateness.p50))
      .add("lateness_p99", duration_text(found.lateness.p99))
      .add("lateness_max", duration_text(found.lateness.max));
  record.add("far_ahead", found.rows_far_ahead).add("delay", duration_text(found.delay.ns));
  std::string advice = fmt::format("with --delay {}{}, no row here is late", duration_text(found.delay.ns),
                                   spec.source.empty() ? "" : ", --source-column and a --source for each source");
  if (found.short_delay < found.delay)
    advice += fmt::format("; --delay {} --lateness {} is quicker, and revises for up to 1 row in 100",
                          duration_text(found.short_delay.ns), duration_text(found.lateness_allowed.ns));
  record.add("advice", advice);
  List& units = record.list("precisions", {{"unit"}, {"rows", count}});
  for (const auto& [unit, rows] : found.by_precision) units.add({duration_text(unit.ns), std::to_string(rows)});
  List& sources = record.list(
      "sources", {{"source"}, {"rows", count}, {"skew"}, {"lateness_p50"}, {"lateness_p99"}, {"lateness_max"}});
  for (const SourceProfile& source : spec.source.empty() ? std::vector<SourceProfile>() : found.sources)
    sources.add({source.name, std::to_string(source.lateness.rows), duration_text(source.skew),
                 duration_text(source.lateness.p50), duration_text(source.lateness.p99),
                 duration_text(source.lateness.max)});
  record.finish();
  return Status::done;
}

Status probe(const Invocation& given) {
  const Windowing windowing = windowing_from(given);
  const Instant from = given.instant("--at").value_or(Date::of({2026, 1, 1}).value_or(Date{}).utc_midnight());
  if (Date::in_utc(from).civil().year + 2 > Date::last_year)
    throw Error(Code::bad_usage, "--at must be before {}", Date::last_year - 1);
  const Zone zone = given.parsed("--zone", Zone::find).value_or(Zone::named("UTC"));
  print_or_save_list(given, "probe", probe_columns(), [&](const TextRowSink& add) {
    write_probe(windowing, zone, from, given.has("--before-1970"), add);
  });
  return Status::done;
}

}  // namespace

std::vector<Command> window_diagnose_commands() {
  const Options file = {{"file", "FILE", "Any file that Clearday reads (default: standard input)"}};
  return {{"window trace", "Show one row's text, instant and window, and how near it is to each edge",
           "events.csv --time time --size 5s --line 7",
           file +
               Options{{"--line", "N", "The line on which the row starts"},
                       {"--where", "COLUMN=TEXT", "Or the first row that has this"}} +
               windowing_options() + aggregate_options() + time_options(),
           trace},
          {"window profile", "Show the real precision of a file's times, how late they come, and each source's skew",
           "events.csv --time time --source-column host",
           file +
               Options{{"--source-column", "COLUMN", "Each row's source"},
                       {"--arrival", "COLUMN", "When each row was received"},
                       {"--max-skew", "DURATION", "A row further ahead than this is counted apart (default: 5m)"}} +
               time_options(),
           profile},
          {"window probe",
           "Write rows at the edges of windows, with the windows that they belong in, to feed to another system",
           "--size 5s --out probe.csv",
           windowing_options() +
               Options{{"--zone", "ZONE", "The zone of calendar windows; its clock changes get rows too"},
                       {"--at", "INSTANT", "Where to begin (default: 2026-01-01T00:00:00Z)"},
                       {"--before-1970", "", "Add rows about 1970, where division goes wrong", Option::Use::flag}} +
               list_file_options(),
           probe}};
}

}  // namespace clearday::cli
