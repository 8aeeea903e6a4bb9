// The parts of a spec that run a day's business: deliveries, fee schedules and review rules.
#include <fmt/ranges.h>

#include "reconcile/outcome.h"
#include "reconcile/spec_toml.h"

namespace clearday {
namespace {

using Toml = TomlReader;

Parsed<Delivery::Due> parse_due(std::string_view text) {
  const std::unexpected<std::string> unlike("is not like \"T+1 06:00\", for six o'clock on the next business day");
  const std::size_t space = text.find(' ');
  if (!consume(text, "T+") || space == std::string_view::npos) return unlike;
  const Parsed<std::int64_t> days = parse_integer(text.substr(0, space - 2), 0, 60);
  const Parsed<Duration> time = parse_time_of_day(trimmed(text.substr(space - 2)));
  if (!days || !time) return unlike;
  return Delivery::Due{static_cast<int>(*days), *time};
}

template <class Enum>
Enum choice(std::string_view key, const toml::node& node, std::span<const std::string_view> names) {
  return Toml::parsed(key, node, [&](std::string_view word) { return parse_enum<Enum>(word, names); });
}

const toml::array& list_of_tables(std::string_view name, const toml::node& node) {
  if (!node.is_array())
    throw Error(Code::bad_usage, "this must be a list; start each of its entries with [[{}]]", name);
  return *node.as_array();
}

Date date_of(std::string_view key, const toml::node& node) {
  const std::string text = node.is_date() ? (std::ostringstream() << *node.as_date()).str() : Toml::text(key, node);
  return parsed_or_refuse(parse_date(text), key, text);
}

void set(const Toml& toml, FeeTier& tier, std::string_view key, const toml::node& node) {
  if (key == "percent" || key == "fixed") {
    (key == "fixed" ? tier.fixed : tier.percent) = Toml::parsed(key, node, Toml::parse_tolerance);
  } else if (key == "min" || key == "max") {
    (key == "min" ? tier.least : tier.most) = Toml::parsed(key, node, Toml::parse_tolerance);
  } else if (key == "where") {
    tier.where = toml.selections(node);
  } else if (key == "from") {
    tier.from = date_of(key, node);
  } else if (key == "refunds") {
    tier.is_for_refunds = Toml::flag(key, node);
  } else if (key == "decimals") {
    tier.decimals = Toml::whole(key, node, 0, 18);
  } else if (key == "rounding") {
    tier.rounding = choice<FeeRounding>(key, node, fee_rounding_names);
  } else {
    Toml::unknown(key, "percent, fixed, min, max, where, from, refunds, decimals, rounding");
  }
}

Selection condition(std::string_view key, const toml::node& node) {
  Selection selection{std::string(key)};
  for (const std::string& value : Toml::texts(key, node)) {
    const auto among = [&](std::span<const std::string_view> names) {
      return std::string(names[parsed_or_refuse(parse_choice(value, names), key, value)]);
    };
    if (key == "kind") {
      selection.values.push_back(among(break_outcome_names));
    } else {
      selection.values.push_back(key == "type" ? among(kind_names) : value);
    }
  }
  return selection;
}

ReviewRule review_rule(const Toml& toml, const toml::node& settings) {
  constexpr std::array<std::string_view, 6> conditions = {
      "leg", "kind", "type", "currency", "platform_status", "counterparty_status"};
  ReviewRule rule;
  bool has_action = false;
  toml.each(settings, [&](std::string_view key, const toml::node& node) {
    if (key == "name" || key == "assignee") {
      (key == "name" ? rule.name : rule.assignee) = Toml::text(key, node);
    } else if (key == "action") {
      rule.action = choice<RuleAction>(key, node, rule_action_names);
      has_action = true;
    } else if (key == "under") {
      rule.under = Toml::parsed(key, node, Toml::parse_tolerance);
    } else if (key == "after_days") {
      rule.after_days = Toml::whole(key, node, 0, 10'000);
    } else if (std::ranges::contains(conditions, key)) {
      rule.where.push_back(condition(key, node));
    } else {
      Toml::unknown(key, fmt::format("name, action, assignee, under, after_days, {}", fmt::join(conditions, ", ")));
    }
  });
  const auto line = settings.source().begin.line;
  if (rule.name.empty() || rule.name.size() > 200 || !has_action)
    throw Error(Code::bad_usage, "the rule on line {} needs a short name and an action", line);
  if (rule.where.empty() && !rule.under && rule.action != RuleAction::assign)
    throw Error(Code::bad_usage, "the rule on line {} would take every break; give it a condition", line);
  if ((rule.action == RuleAction::assign) == rule.assignee.empty())
    throw Error(Code::bad_usage, "the rule on line {} needs both action = \"assign\" and an assignee, or neither",
                line);
  return rule;
}

}  // namespace

bool set_for_book(Source& source, std::string_view key, const toml::node& node) {
  Delivery& delivery = source.delivery;
  const std::map<std::string_view, bool*> flags = {{"cutoff_ends_day", &delivery.cutoff_ends_day},
                                                   {"optional", &delivery.is_optional},
                                                   {"check_dates", &delivery.check_dates},
                                                   {"several_files", &delivery.has_several_files}};
  if (flags.contains(key)) {
    *flags.at(key) = Toml::flag(key, node);
  } else if (key == "role") {
    source.role = choice<SourceRole>(key, node, source_role_names);
  } else if (key == "cutoff") {
    delivery.cutoff = Toml::parsed(key, node, parse_time_of_day);
  } else if (key == "due") {
    delivery.due = Toml::parsed(key, node, parse_due);
  } else if (key == "calendar" || key == "ready_suffix") {
    (key == "calendar" ? delivery.calendar : delivery.ready_suffix) = Toml::text(key, node);
  } else if (key == "keep" || key == "accounts") {
    (key == "keep" ? source.keep : source.accounts) = Toml::texts(key, node);
  } else {
    return false;
  }
  return true;
}

std::vector<FeeTier> read_fee_schedule(const TomlReader& toml, const toml::node& node) {
  std::vector<FeeTier> tiers;
  for (const toml::node& settings : list_of_tables("legs.NAME.fees", node)) {
    FeeTier& tier = tiers.emplace_back();
    toml.each(settings, [&](std::string_view key, const toml::node& value) { set(toml, tier, key, value); });
    if (tier.least && tier.most && *tier.least > *tier.most)
      throw Error(Code::bad_usage, "a fee's min is above its max");
  }
  std::ranges::stable_sort(tiers, std::greater(), &FeeTier::from);
  return tiers;
}

std::vector<ReviewRule> read_review_rules(const TomlReader& toml, const toml::node& node) {
  std::vector<ReviewRule> rules;
  for (const toml::node& settings : list_of_tables("rules", node)) rules.push_back(review_rule(toml, settings));
  return rules;
}

}  // namespace clearday
