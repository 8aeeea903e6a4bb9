#include <fmt/ranges.h>

#include <ranges>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/reconcile_options.h"
#include "cli/window_options.h"
#include "core/number_text.h"
#include "windows/live.h"
#include "windows/windows.h"

namespace clearday::cli {
namespace {

void refuse_if_one_file(const std::vector<std::optional<Path>>& paths) {
  std::set<Path> seen;
  for (const std::optional<Path>& path : paths) {
    std::error_code ignored;
    if (path && !seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(*path), ignored)).second)
      throw Error(Code::bad_usage, "{} is named twice; the input and each output need a file of their own",
                  path->string());
  }
}

LiveRequest live_request_from(const Invocation& given) {
  const auto span = [&](std::string_view option, Duration usual) {
    return given.parsed(option, parse_duration).value_or(usual);
  };
  const auto path = [&](std::string_view option) {
    return given.has(option) ? std::optional<Path>(given.value(option)) : std::nullopt;
  };
  if (given.has("--checkpoint") && !given.has("--out"))
    throw Error(Code::bad_usage, "--checkpoint needs --out, since what was printed cannot be taken back");
  if (given.has("--source") && !given.has("--source-column"))
    throw Error(Code::bad_usage, "--source needs --source-column");
  if (given.parsed("--idle", parse_duration) == Duration{}) throw Error(Code::bad_usage, "--idle must be above zero");
  LiveRequest request{.input = input_path(given, "file"),
                      .follows = given.has("--follow"),
                      .watermark = {span("--delay", {}), given.parsed("--idle", parse_duration),
                                    span("--max-skew", WatermarkRules().most_skew), given.all("--source")},
                      .lateness = span("--lateness", {}),
                      .format = given.json() ? WindowFormat::json : WindowFormat::csv,
                      .out = path("--out"),
                      .aside = path("--late").or_else([&] {
                        return path("--out").transform([](Path out) { return out.replace_extension(".late.csv"); });
                      }),
                      .checkpoint = path("--checkpoint"),
                      .checkpoint_every = span("--checkpoint-every", second)};
  refuse_if_one_file({request.input, request.out, request.aside, request.checkpoint, given.text("--zones")});
  request.print = [](std::string_view text) {
    print(text);
    flush_output();
  };
  request.print_aside = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  request.waiting_for = [](const std::vector<std::string>& sources) {
    print_note(fmt::format("the watermark waits for {}",
                           fmt::join(sources | std::views::take(10) |
                                         std::views::transform([](const std::string& name) { return excerpt(name); }),
                                     ", ")));
  };
  return request;
}

Status run_live_windows(const Invocation& given, const EventSpec& spec) {
  const LiveRequest request = live_request_from(given);
  const LiveCounts counts = run_live(spec, request);
  const std::string text =
      fmt::format("{}: {}, {}, {} too late, {} bad, {} far ahead.{}", counted(counts.rows + counts.bad, "row"),
                  counted(counts.results, "result"), counted(counts.revisions, "revision"), grouped(counts.too_late),
                  grouped(counts.bad), grouped(counts.ahead),
                  request.aside && counts.too_late + counts.bad > 0 ? " See " + request.aside->string() : "");
  const Object object = Object()
                            .add("rows", counts.rows + counts.bad)
                            .add("results", counts.results)
                            .add("revisions", counts.revisions)
                            .add("too_late", counts.too_late)
                            .add("bad", counts.bad)
                            .add("far_ahead", counts.ahead);
  request.out ? print_result(given.json(), object, text) : print_note(text);
  return status_for(counts.too_late + counts.bad > 0);
}

Status run(const Invocation& given) {
  const EventSpec spec = event_spec_from(given);
  if (given.has("--live")) return run_live_windows(given, spec);
  for (const Option& option : live_options()) {
    if (given.has(option.name)) throw Error(Code::bad_usage, "{} goes with --live", option.name);
  }
  if (given.has("--out")) refuse_if_one_file({input_path(given, "file"), given.value("--out"), given.text("--zones")});
  EventFile file(open_input(input_path(given, "file")), spec);
  const WindowResults results(file, threads_from(given), memory_from(given));
  const List::Style style = List::style_for(given.json());
  if (given.has("--out") || style == List::Style::csv || style == List::Style::json) {
    print_or_save(given, [&](const Sink& sink) {
      results.write(given.json() ? WindowFormat::json : WindowFormat::csv, !spec.sum.empty(), sink);
    });
    return Status::done;
  }
  List list(WindowWriter::columns(false), style);
  const WindowWriter writer(WindowFormat::csv, !spec.sum.empty());
  results.for_each([&](Interval window, std::string_view key, const Aggregate& aggregate) {
    list.add_texts(writer.cells(window, key, aggregate));
  });
  list.finish();
  return Status::done;
}

}  // namespace

Command window_command() {
  return {"window", "Count and add up rows in exact windows of time; also audit, trace, profile, probe",
          "events.csv --time time --size 5s --key currency --sum amount",
          Options{{"file", "FILE", "Any file that Clearday reads (default: standard input)"}} + windowing_options() +
              aggregate_options() + time_options() +
              Options{{"--out", "FILE", "Write the results there"},
                      {"--threads", "N", "The most threads to use (default: one for each core)"},
                      {"--memory", "SIZE", "The most memory to use, like 4G (default: half of what there is)"},
                      {"--live", "", "Emit each window as the watermark passes it", Option::Use::flag}} +
              live_options(),
          run};
}

}  // namespace clearday::cli
