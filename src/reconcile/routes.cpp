#include "reconcile/routes.h"

namespace clearday {
namespace {

Filter filter_of(const Selection& where, RecordRequest& request, Vocabulary& vocabulary) {
  Filter filter;
  for (const std::string& value : where.values) {
    const auto add = [&](Filter::On on, Parsed<Label> label) {
      filter.on = on;
      filter.labels.push_back(parsed_or_refuse(std::move(label), "where " + where.field, value, Code::bad_spec));
    };
    if (where.field == "currency") {
      add(Filter::On::currency, vocabulary.currencies.label(upper_case(value)));
    } else if (where.field == "status") {
      add(Filter::On::status, vocabulary.statuses.label(lower_case(value)));
    } else if (where.field == "kind") {
      add(Filter::On::kind, parse_enum<Label>(value, kind_names));
    } else {
      filter.field = position_or_add(request.texts, where.field);
      filter.patterns.push_back(lower_case(value));
    }
  }
  return filter;
}

}  // namespace

bool Filter::accepts(std::string_view text) const {
  const std::string lower = lower_case(text);
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    const bool any_start = consume(pattern, "*");
    const bool any_end = pattern.ends_with('*');
    if (any_end) pattern.remove_suffix(1);
    if (any_start) return any_end ? lower.contains(pattern) : lower.ends_with(pattern);
    return any_end ? lower.starts_with(pattern) : lower == pattern;
  });
}

std::vector<SourceRoutes> routes_of(const Spec& spec, Vocabulary& vocabulary) {
  std::vector<SourceRoutes> result(spec.sources.size());
  for (std::size_t leg = 0; leg < spec.legs.size(); ++leg) {
    for (const std::size_t side : {platform, counterparty}) {
      const LegSide& leg_side = spec.legs[leg].sides[side];
      auto& [request, routes] = result[spec.source_index(leg_side.source)];
      Route route{.leg = leg, .side = side, .is_for_payouts = spec.legs[leg].match == Match::payouts};
      for (const std::string& part : leg_side.key) route.key.push_back(position_or_add(request.texts, part));
      for (const Selection& where : leg_side.where) route.filters.push_back(filter_of(where, request, vocabulary));
      if (route.is_for_payouts && side == platform) {
        request.settlements = true;
        request.optional_texts.insert("payout_reference");
        route.payout_reference = position_or_add(request.texts, "payout_reference");
      }
      request.whole_entries = route.is_for_payouts && (routes.empty() || request.whole_entries);
      routes.push_back(std::move(route));
    }
  }
  return result;
}

}  // namespace clearday
