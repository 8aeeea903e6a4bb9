// Which corrections need no second person. None do until a policy is itself proposed and approved.
#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "corrections/type.h"
#include "store/settings.h"

namespace clearday {
namespace {

constexpr std::string_view types_setting = "auto_approve_types";
constexpr std::string_view limits_setting = "auto_approve_under";

std::set<std::string> words_of(std::string text) {
  std::ranges::replace(text, ',', ' ');
  auto words = text | std::views::split(' ') | std::ranges::to<std::set<std::string>>();
  words.erase("");
  return words;
}

Parsed<std::string> as_types(std::string_view text) {
  constexpr std::array<std::string_view, 12> allowed = {
      "none",          "adjust",   "reverse", "move",    "reverse-import", "replace-import",
      "reverse-night", "resettle", "bulk",    "rebuild", "refund",         "write-off"};
  std::set<std::string_view> types;
  for (const std::string& word : words_of(std::string(text))) {
    const Parsed<std::size_t> index = parse_choice(word, allowed);
    if (!index) return std::unexpected(index.error());
    if (*index > 0) types.insert(allowed[*index]);
  }
  return types.empty() ? "none" : fmt::to_string(fmt::join(types, " "));
}

Parsed<std::map<std::string, Decimal>> parse_limits(std::string_view text) {
  std::map<std::string, Decimal> limits;
  for (const std::string_view word : words_of(std::string(text))) {
    const std::size_t equals = std::min(word.find('='), word.size());
    const Parsed<std::string> currency = parse_currency_code(word.substr(0, equals));
    const Parsed<Decimal> limit = parse_decimal(word.substr(std::min(equals + 1, word.size())));
    if (!currency || !limit || limit->units <= 0 || !limits.emplace(*currency, *limit).second)
      return std::unexpected("is not a limit for each currency, like USD=100,EUR=90.50");
  }
  return limits;
}

Parsed<std::string> as_limits(std::string_view text) {
  return parse_limits(text).transform([](const std::map<std::string, Decimal>& limits) {
    std::vector<std::string> words;
    for (const auto& [currency, limit] : limits) words.push_back(currency + '=' + to_string(normalized(limit)));
    return fmt::to_string(fmt::join(words, " "));
  });
}

std::string describe(std::string_view types, std::string_view limits) {
  if (types == "none") return "every correction takes a second person";
  return fmt::format("{} pass by themselves {}", types,
                     limits.empty() ? "if they move nothing" : fmt::format("under {}", limits));
}

void plan(Plan& plan) {
  plan.effect("Until now, " + describe(read_setting(plan.database, types_setting).value_or("none"),
                                       read_setting(plan.database, limits_setting).value_or("")));
  plan.effect("From now on, " + describe(plan.value("types"), plan.correction.parameter("under").value_or("")));
}

void apply(Plan& plan, Change& change) {
  write_setting(change, types_setting, plan.value("types"));
  write_setting(change, limits_setting, plan.correction.parameter("under").value_or(""));
}

}  // namespace

bool is_approved_by_policy(Database& database, const Correction& correction,
                           const std::map<std::string, Decimal>& gross) {
  if (correction.parameter("allow-negative") ||
      !words_of(read_setting(database, types_setting).value_or("")).contains(correction.type))
    return false;
  const std::string text = read_setting(database, limits_setting).value_or("");
  const auto limits = parsed_or_refuse(parse_limits(text), "the stored policy", text, Code::storage);
  return std::ranges::all_of(
      gross, [&](const auto& moved) { return limits.contains(moved.first) && moved.second < limits.at(moved.first); });
}

CorrectionType policy_type() {
  return {.name = "policy",
          .summary = "Let small corrections of some types pass with no approver",
          .example = "--types adjust,reverse --under USD=25",
          .parameters = {{"types", "LIST", "The types, or none", as_types},
                         {"under", "LIST", "What one may move in each currency, like USD=25,EUR=20", as_limits,
                          CorrectionParameter::Use::optional}},
          .plan = plan,
          .apply = apply,
          .instead_of_undo = "propose the policy that is wanted"};
}

}  // namespace clearday
