#include "reconcile/spec.h"

#include <algorithm>

#include "core/error.h"

namespace clearday {
namespace {

void check_leg(const Spec& spec, const Leg& leg) {
  for (const LegSide& side : leg.sides) {
    const std::size_t source = spec.source_index(side.source);
    if (source == spec.sources.size() || spec.sources[source].files.empty()) {
      throw Error(Code::bad_usage, "leg {0} needs a file of source {1}; give --source {1}=FILE, or its files in a spec",
                  leg.name, side.source);
    }
  }
  if (leg.sides[platform].key.size() != leg.sides[counterparty].key.size()) {
    throw Error(Code::bad_spec, "leg {}: key and counterparty_key must have the same number of parts", leg.name);
  }
}

}  // namespace

std::size_t Spec::source_index(std::string_view name) const {
  return static_cast<std::size_t>(std::ranges::find(sources, name, &Source::name) - sources.begin());
}

Spec completed(Spec spec) {
  if (spec.legs.empty()) {
    for (const auto& [name, key] : {std::pair{"channel", "order_id"}, std::pair{"provider", "txn_id"}}) {
      if (spec.source_index(name) == spec.sources.size()) continue;
      spec.legs.push_back(
          {.name = name, .sides = {{{.source = "platform", .key = {key}}, {.source = name, .key = {key}}}}});
    }
  }
  if (spec.legs.empty() ||
      (spec.legs[0].sides[platform].source == "platform" && spec.source_index("platform") == spec.sources.size())) {
    throw Error(Code::bad_usage,
                "there is nothing to compare; give --platform with --channel or --provider, or a --spec with legs");
  }
  for (const Leg& leg : spec.legs) check_leg(spec, leg);
  for (const Source& source : spec.sources) {
    const auto uses_it = [&](const Leg& leg) {
      return std::ranges::contains(leg.sides, source.name, &LegSide::source);
    };
    if (std::ranges::none_of(spec.legs, uses_it)) {
      throw Error(Code::bad_spec, "source {} is on no leg; add a leg for it, or remove it", source.name);
    }
  }
  return spec;
}

}  // namespace clearday
