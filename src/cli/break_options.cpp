#include "cli/break_options.h"

#include <ranges>

#include "core/number_text.h"
#include "daily/state.h"

namespace clearday::cli {

Options break_filter_options() {
  return {{"--state", "STATE", "open, explained, matched, refunded, written_off, cleared, superseded or all"},
          {"--day", "DATE", "Only those of this day"},
          {"--from", "DATE", "Or from this day on"},
          {"--to", "DATE", "Or up to and including this day"},
          {"--leg", "NAME", "Only those on this leg"},
          {"--kind", "KIND", "Only those of this kind, such as amount_mismatch"},
          {"--currency", "CODE", "Only those in this currency"},
          {"--assignee", "NAME", "Only those assigned to this person"},
          {"--key", "KEY", "Only those with this key"},
          {"--at-least", "AMOUNT", "Only those whose difference is at least this large"},
          {"--flagged", "", "Only those whose rows changed beneath a decision", Option::Use::flag},
          {"--not-flagged", "", "Only the others", Option::Use::flag}};
}

BreakFilter break_filter_from(const Invocation& given, Database& database, std::vector<BreakState> usual) {
  const auto date = [&](std::string_view option) {
    return given.has(option) ? std::optional(given.date(option)) : std::nullopt;
  };
  if (given.has("--day") && (given.has("--from") || given.has("--to")))
    throw Error(Code::bad_usage, "give either --day, or --from and --to");
  auto kinds = break_outcome_names | std::ranges::to<std::vector>();
  kinds.push_back(corrected_in_vain);
  BreakFilter filter{.states = std::move(usual),
                     .first_day = date(given.has("--day") ? "--day" : "--from"),
                     .last_day = date(given.has("--day") ? "--day" : "--to"),
                     .leg = given.text("--leg"),
                     .kind = given.parsed("--kind",
                                          [&](std::string_view text) {
                                            return parse_choice(text, kinds).transform([&](std::size_t kind) {
                                              return std::string(kinds[kind]);
                                            });
                                          }),
                     .currency = given.parsed("--currency", parse_currency_code),
                     .assignee = given.text("--assignee"),
                     .key = given.has("--key") ? std::optional(given.value("--key")) : std::nullopt,
                     .at_least = given.parsed("--at-least", [](std::string_view text) { return parse_decimal(text); })};
  if (given.has("--flagged") && given.has("--not-flagged"))
    throw Error(Code::bad_usage, "give either --flagged or --not-flagged");
  if (given.has("--flagged") || given.has("--not-flagged")) filter.is_flagged = given.has("--flagged");
  if (filter.leg) last_run(database).leg(*filter.leg);
  if (!given.has("--state")) return filter;
  const std::string& state = given.value("--state");
  filter.states.clear();
  if (lower_case(state) != "all")
    filter.states.push_back(parsed_or_refuse(parse_enum<BreakState>(state, break_state_names), "--state", state));
  return filter;
}

}  // namespace clearday::cli
