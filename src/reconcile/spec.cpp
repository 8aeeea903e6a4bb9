#include "reconcile/spec.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/error.h"

namespace clearday {
namespace {

void check_leg(const Spec& spec, const Leg& leg, FilesOf files) {
  for (const LegSide& side : leg.sides) {
    const std::size_t source = spec.source_index(side.source);
    if (files == FilesOf::a_book && source == spec.sources.size())
      throw Error(Code::bad_spec, "leg {0} needs a source {1}; add [sources.{1}]", leg.name, side.source);
    if (files == FilesOf::the_spec && (source == spec.sources.size() || spec.sources[source].files.empty())) {
      throw Error(Code::bad_usage, "leg {0} needs a file of source {1}; give --source {1}=FILE, or its files in a spec",
                  leg.name, side.source);
    }
  }
  if (leg.match != Match::payouts && leg.sides[platform].key.size() != leg.sides[counterparty].key.size()) {
    throw Error(Code::bad_spec, "leg {}: key and counterparty_key must have the same number of parts", leg.name);
  }
}

constexpr std::array<std::string_view, 15> own_fields = {
    "txn_id",   "order_id", "amount", "credit", "debit", "direction",        "fee",      "net",
    "currency", "status",   "time",   "kind",   "batch", "payout_reference", "reference"};

void check_source(const Spec& spec, const Source& source) {
  std::vector<std::string> fields(own_fields.begin(), own_fields.end());
  fields.append_range(source.keep);
  fields.emplace_back("merchant");
  bool is_used = false;
  for (const Leg& leg : spec.legs) {
    for (const LegSide& side : leg.sides) {
      if (side.source != source.name) continue;
      is_used = true;
      fields.append_range(side.key);
      for (const Selection& where : side.where) fields.push_back(where.field);
      for (const FeeTier& tier : leg.fees) fields.append_range(tier.where | std::views::transform(&Selection::field));
    }
  }
  if (!is_used) throw Error(Code::bad_spec, "source {} is on no leg; add a leg for it, or remove it", source.name);

  std::set<std::string> named = source.layout.omitted;
  named.insert_range(std::views::keys(source.layout.columns));
  for (const std::string& field : named) {
    if (std::ranges::contains(fields, field)) continue;
    throw Error(Code::bad_spec, "source {}: columns.{} is in no leg's key or where, and is not one of {}", source.name,
                excerpt(field), fmt::join(own_fields, ", "));
  }

  std::set<Path> seen;
  for (const Path& file : source.files) {
    std::error_code error;
    const Path real = std::filesystem::canonical(file, error);
    if (!error && !seen.insert(real).second)
      throw Error(Code::bad_usage, "source {} lists {} twice; list it once", source.name, file.string());
  }
}

void add_usual_legs(Spec& spec) {
  const auto has = [&](std::string_view name) { return spec.source_index(name) < spec.sources.size(); };
  for (const auto& [name, key] : {std::pair{"channel", "order_id"}, std::pair{"provider", "txn_id"}}) {
    if (has("platform") && has(name))
      spec.legs.push_back({.name = name, .sides = {{{"platform", {key}}, {name, {key}}}}});
  }
  if (has("provider") && has("bank"))
    spec.legs.push_back({.name = "bank", .sides = {{{"provider"}, {"bank"}}}, .match = Match::payouts});
}

/// A statement lists only what was booked, and its dates are compared with days to spare.
void add_payout_defaults(Spec& spec, Leg& leg) {
  auto& [provider, bank] = leg.sides;
  if (provider.key.empty()) provider.key = {"batch"};
  if (bank.key.empty()) bank.key = {"reference"};
  const auto matches_its_rows = [&](const Leg& other) {
    return other.match != Match::payouts && std::ranges::contains(other.sides, bank.source, &LegSide::source);
  };
  if (spec.source_index(bank.source) == spec.sources.size() || std::ranges::any_of(spec.legs, matches_its_rows)) return;
  SourceLayout& layout = spec.sources[spec.source_index(bank.source)].layout;
  if (!layout.columns.contains("status") && layout.statuses.empty()) layout.omitted.insert("status");
  layout.fallback_zone = Zone::named("UTC");
}

SourceRole usual_role(const Spec& spec, const Source& source) {
  if (const auto named = parse_enum<SourceRole>(source.name, source_role_names)) return *named;
  for (const Leg& leg : spec.legs) {
    const auto& [ours, theirs] = leg.sides;
    if (leg.match == Match::payouts && ours.source == source.name) return SourceRole::provider;
    if (theirs.source != source.name) continue;
    if (leg.match == Match::payouts) return SourceRole::bank;
    return std::ranges::contains(ours.key, "order_id") ? SourceRole::channel : SourceRole::provider;
  }
  return SourceRole::platform;
}

}  // namespace

LocalDays Source::days() const {
  return LocalDays::cut_at(layout.read.time.zone.value_or(Zone::named("UTC")), delivery.cutoff,
                           delivery.cutoff_ends_day);
}

std::size_t Spec::source_index(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::find(sources, name, &Source::name) - sources.begin());
}

Spec completed(Spec spec, FilesOf files) {
  if (spec.legs.empty()) add_usual_legs(spec);
  if (spec.legs.empty()) {
    throw Error(Code::bad_usage,
                "there is nothing to compare; give --platform with --channel or --provider, --provider with --bank, or "
                "a --spec with legs");
  }
  for (Leg& leg : spec.legs) {
    if (leg.match == Match::payouts) add_payout_defaults(spec, leg);
    check_leg(spec, leg, files);
  }
  for (Source& source : spec.sources) {
    check_source(spec, source);
    if (!source.role) source.role = usual_role(spec, source);
  }
  return spec;
}

}  // namespace clearday
