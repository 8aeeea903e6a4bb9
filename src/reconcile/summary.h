// summary.json: the counts, and the proof that every row and amount that went in came out.
#pragma once

#include <span>
#include <string>

#include "reconcile/breaks.h"
#include "reconcile/intake.h"
#include "reconcile/rules.h"

namespace clearday {

struct RunFacts {
  const Spec& spec;
  const Vocabulary& vocabulary;
  const Intake& intake;
  std::span<const LegRules> rules;
  std::span<const LegOutcomes> outcomes;
  const SharedBreaks& shared;
};

/// Fails with Code::internal if what was read and what was matched differ.
std::string summary_json(const RunFacts& run);

}  // namespace clearday
