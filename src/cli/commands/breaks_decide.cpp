#include <ranges>

#include "cli/break_options.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "daily/decisions.h"
#include "ledger/input_table.h"

namespace clearday::cli {
namespace {

Parsed<std::int64_t> parse_id(std::string_view text) {
  return parse_integer(text, 1, std::numeric_limits<std::int64_t>::max());
}

/// By the text of the column `group`, where it is needed.
std::map<std::string, std::vector<std::int64_t>> named_breaks(const Invocation& given, bool in_groups) {
  std::map<std::string, std::vector<std::int64_t>> groups;
  for (const std::string& text : given.all("ids")) {
    for (const auto part : std::views::split(text, ','))
      groups[""].push_back(
          parsed_or_refuse(parse_id(std::string_view(part)), "the break", excerpt(std::string_view(part))));
  }
  if (!given.has("--file")) return groups;
  InputTable table(given.value("--file"), {},
                   {in_groups ? std::vector<std::string>{"id", "group"} : std::vector<std::string>{"id"}});
  while (table.cells().next_block()) {
    for (const Row row : table.cells().rows()) {
      const std::int64_t id =
          table.cells().take(row, table.column("id"), parse_id(table.cells().raw(row, table.column("id"))));
      groups[in_groups ? std::string(table.id(row, table.column("group"))) : ""].push_back(id);
    }
  }
  table.refuse_if_bad();
  return groups;
}

Status report(const Invocation& given, std::uint64_t changed, std::string_view more = "") {
  print_result(given.json(), Object().add("changed", changed),
               fmt::format("Changed {}.{}", counted(changed, "break"), more));
  return Status::done;
}

template <Decision Which>
Status run(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const bool is_filtered =
      std::ranges::any_of(break_filter_options(), [&](const Option& option) { return given.has(option.name); });
  if (is_filtered == (given.has("ids") || given.has("--file")))
    throw Error(Code::bad_usage,
                "name the breaks by their ids or a --file, or else choose them with filters such as --day");
  DecisionRequest request{
      .decision = Which, .note = given.text("--note").value_or(""), .assignee = given.text("--person").value_or("")};
  if ((Which == Decision::explain || Which == Decision::note) && trimmed(request.note).empty())
    throw Error(Code::bad_usage, "--note is empty; say what you found");
  if (is_filtered) {
    const BreakState decided = Which == Decision::reopen ? BreakState::explained : BreakState::matched;
    request.breaks = break_filter_from(
        given, book.database(), {Which == Decision::reopen || Which == Decision::unmatch ? decided : BreakState::open});
  } else {
    request.breaks = named_breaks(given, false)[""];
  }
  return report(given, decide(book, request),
                Which == Decision::unmatch ? " A pair of rows comes apart with the next run." : "");
}

Status match(const Invocation& given) {
  if (!given.has("ids") && !given.has("--file"))
    throw Error(Code::bad_usage, "name the breaks by their ids or a --file");
  Book book = given.open_book(Access::write);
  const auto groups = named_breaks(given, true) | std::views::values | std::ranges::to<std::vector>();
  return report(given, match_by_hand(book, groups, given.text("--note").value_or(""), given.has("--allow-difference")));
}

}  // namespace

std::vector<Command> breaks_decide_commands() {
  using enum Option::Use;
  const Options ids = Options{{"ids", "NUMBER", "The breaks", repeated}} + book_options();
  const Options chosen =
      ids + Options{{"--file", "FILE", "Or a table with their ids in a column id"}} + break_filter_options();
  const Options why = {{"--note", "TEXT", "Why"}};
  const Options note = {{"--note", "TEXT", "What you found", required}};
  return {
      {"breaks assign", "Give breaks to a person", "12 15 --person ann",
       chosen + Options{{"--person", "NAME", "Who is to look at them; empty for nobody", required}},
       run<Decision::assign>},
      {"breaks note", "Add a note to breaks", "12 --note \"Asked the provider\"", chosen + note, run<Decision::note>},
      {"breaks explain", "Close breaks with an explanation, moving no money",
       "--kind time_mismatch --day 2026-03-08 --note \"Their clock was wrong\"", chosen + note, run<Decision::explain>},
      {"breaks reopen", "Take an explanation back", "12", chosen + why, run<Decision::reopen>},
      {"breaks match", "Close breaks that are one payment under different keys", "12 15",
       ids + why +
           Options{{"--file", "FILE", "Or a table of id and group, for many matches"},
                   {"--allow-difference", "", "Their amounts need not cancel out", flag}},
       match},
      {"breaks unmatch", "Take a match back, or take a mismatched pair apart", "12", chosen + why,
       run<Decision::unmatch>}};
}

}  // namespace clearday::cli
