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

std::vector<FeeRoute> fee_routes(const Spec& spec, const Leg& leg, RecordRequest& request, Vocabulary& vocabulary) {
  std::vector<FeeRoute> routes;
  for (const FeeTier& tier : leg.fees) {
    FeeRoute& route = routes.emplace_back(&tier);
    for (const Selection& where : tier.where) route.filters.push_back(filter_of(where, request, vocabulary));
    const LocalDays days = spec.sources[spec.sources_of(leg)[counterparty]].days();
    route.from = tier.from.transform([&](Date from) { return days.start_of(from); }).value_or(no_time);
  }
  return routes;
}

KindRule kind_rule(const Spec& spec, Sides<std::size_t> sources, std::span<const SourceFacts> facts) {
  const auto all_have_kinds = [&](std::size_t s) {
    return facts[s].files > 0 && facts[s].files_with_kinds == facts[s].files;
  };
  const auto tells_refunds = [&](std::size_t s) {
    return facts[s].files_with_kinds > 0 || spec.sources[s].negative_is_refund;
  };
  if (std::ranges::all_of(sources, all_have_kinds)) return KindRule::by_kind;
  return std::ranges::any_of(sources, tells_refunds) ? KindRule::by_direction : KindRule::none;
}

}  // namespace

void SourceFacts::add(const FormatTraits& traits, std::uint64_t bytes) {
  expected_bytes += bytes;
  ++files;
  files_with_kinds += traits.has_kind ? 1 : 0;
  has_fee |= traits.has_fee;
  has_own_movements |= traits.has_own_movements;
  if (!lists_failures) lists_failures = traits.lists_failures;
  time_tolerance = std::max(time_tolerance, traits.time_tolerance.value_or(Duration{}));
}

void fit_routes(const Spec& spec, std::span<const SourceFacts> facts, std::span<SourceRoutes> routes) {
  const auto names_kinds = [](const LegSide& side) {
    return std::ranges::contains(side.where, "kind", &Selection::field);
  };
  for (SourceRoutes& source : routes) {
    for (Route& route : source.routes) {
      const Leg& leg = spec.legs[route.leg];
      const Sides<std::size_t> sources = spec.sources_of(leg);
      const SourceFacts& ours = facts[sources[platform]];
      const SourceFacts& theirs = facts[sources[counterparty]];
      if (!leg.fees.empty() && theirs.files > 0 && !theirs.has_fee)
        throw Error(Code::bad_spec,
                    "leg {} has a fee schedule, and the files of {} have no fee column; name it in columns.fee",
                    leg.name, leg.sides[counterparty].source);
      route.kind_rule = kind_rule(spec, sources, facts);
      route.customers_only = !route.is_for_payouts && std::ranges::none_of(leg.sides, names_kinds) &&
                             (ours.has_own_movements || theirs.has_own_movements);
      route.compares_fees = (ours.has_fee || !leg.fees.empty()) && theirs.has_fee;
    }
  }
}

LegRules rules_of(const Spec& spec, const Leg& leg, std::span<const SourceFacts> facts) {
  const auto [ours, theirs] = spec.sources_of(leg);
  const bool is_for_payouts = leg.match == Match::payouts;
  const Duration time = is_for_payouts
                            ? 5 * twenty_four_hours
                            : std::max({300 * second, facts[ours].time_tolerance, facts[theirs].time_tolerance});
  return {.tolerances = {leg.time_tolerance.value_or(time), leg.amount_tolerance, leg.fee_tolerance},
          .counterparty_lists_failures = spec.sources[theirs].lists_failures.value_or(
              facts[theirs].lists_failures.value_or(facts[theirs].has_failed_rows)),
          .splits = leg.match == Match::splits,
          .compares_times = !is_for_payouts};
}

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
      if (side == platform) route.fees = fee_routes(spec, spec.legs[leg], request, vocabulary);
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
