#include <ranges>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/window_options.h"
#include "windows/audit.h"

namespace clearday::cli {
namespace {

constexpr std::int64_t usually_shown = 20;

AuditRequest request_from(const Invocation& given) {
  constexpr std::array<std::string_view, 4> fields = {"start", "key", "count", "sum"};
  AuditRequest request{input_path(given, "raw"),
                       given.value("results"),
                       {},
                       {given.instant("--from").value_or(no_time),
                        given.instant("--to").value_or(Instant{std::numeric_limits<std::int64_t>::max()})}};
  for (const std::string& text : given.all("--column")) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos)
      throw Error(Code::bad_usage, "--column \"{}\" is not like start=NAME", excerpt(text));
    request.result_columns[std::string(
        fields[parsed_or_refuse(parse_choice(text.substr(0, equals), fields), "--column", excerpt(text))])] =
        text.substr(equals + 1);
  }
  return request;
}

Status run(const Invocation& given) {
  using enum ListColumn::Type;
  const EventSpec spec = event_spec_from(given);
  const Audit audit = audit_windows(spec, request_from(given));
  const std::int64_t usual_limit = given.json() ? std::numeric_limits<std::int64_t>::max() : usually_shown;
  const auto first_few = std::views::take(given.has("--limit") ? given.number("--limit") : usual_limit);

  Record record(given.json());
  record.add("rows", audit.rows).add("windows", audit.windows).add("differing", audit.differences.size());
  const Cause unnamed{audit.differences.empty() ? "" : "unexplained",
                      audit.differences.empty() ? "" : "no one cause that Clearday knows gives all of these results"};
  const Cause& cause = audit.causes.empty() ? unnamed : audit.causes.front();
  record.add("cause", cause.name).add("detail", cause.detail).add("rows_at_fault", audit.faults.size());
  List& others = record.list("also_fits", {{"cause"}, {"detail"}});
  for (const Cause& other : audit.causes | std::views::drop(1)) others.add({other.name, other.detail});

  const auto count_of = [&](const Figures& figures) {
    return audit.compares_counts ? std::to_string(figures.count) : "";
  };
  const auto sum_of = [&](const Decimal& sum) { return audit.compares_sums ? to_string(sum) : ""; };
  List& differences = record.list(
      "differences",
      {{"start"}, {"key"}, {"count", count}, {"their_count", count}, {"sum", amount}, {"their_sum", amount}});
  for (const WindowDifference& one : audit.differences | first_few)
    differences.add({to_string(one.start), one.key, count_of(one.ours), count_of(one.theirs), sum_of(one.ours.sum),
                     sum_of(one.theirs.sum)});
  List& faults = record.list("faults", {{"line", count}, {"time"}, {"key"}, {"amount", amount}, {"start"}, {"fate"}});
  for (const RowAtFault& row : audit.faults | first_few)
    faults.add(
        {std::to_string(row.line), to_string(row.time), row.key, sum_of(row.amount), to_string(row.start), row.fate});
  record.finish();
  return status_for(!audit.differences.empty());
}

}  // namespace

Command window_audit_command() {
  using enum Option::Use;
  return {"window audit", "Hold another system's windows against the raw rows, and name the cause of any difference",
          "events.csv theirs.csv --time time --size 5s --sum amount",
          Options{{"raw", "FILE", "The rows, in the order in which they arrived", required},
                  {"results", "FILE", "Their windows: start, any key, and count or sum or both", required},
                  {"--column", "FIELD=NAME", "The results' own name for start, key, count or sum", repeated},
                  {"--from", "INSTANT", "Compare only the windows that start at or after this"},
                  {"--to", "INSTANT", "And before this"},
                  {"--limit", "N", "The most windows and rows to list (default: 20, or all with --json)"}} +
              windowing_options() + aggregate_options() + time_options(),
          run};
}

}  // namespace clearday::cli
