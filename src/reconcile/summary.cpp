#include "reconcile/summary.h"

#include <map>

#include "core/json.h"

namespace clearday {
namespace {

/// In the order of their codes. Rows of a source with no currency are under "none".
std::map<std::string, Label> currencies_of(const Vocabulary& vocabulary) {
  std::map<std::string, Label> currencies;
  for (const std::string& code : vocabulary.currencies.texts()) {
    currencies.emplace(code.empty() ? "none" : code, static_cast<Label>(currencies.size()));
  }
  return currencies;
}

Json to_json(const Total& total, const char* count_name = "rows") {
  return {{count_name, total.rows}, {"amount", to_string(total.amount)}};
}

Json to_json(const ByCurrency<Total>& totals, const Vocabulary& vocabulary) {
  Json by_currency = Json::object();
  for (const auto& [code, currency] : currencies_of(vocabulary)) {
    if (totals.at(currency).rows > 0) by_currency[code] = to_json(totals.at(currency));
  }
  return {{"rows", rows_of(totals)}, {"currencies", by_currency}};
}

Json side_proof(const Total& in, const LegOutcomes& outcomes, std::size_t side, Label currency) {
  const Total out = outcomes.proven_total(in, side, currency);
  Json by_outcome = Json::object();
  for (std::size_t outcome = 0; outcome < outcome_names.size(); ++outcome) {
    const Total total = outcomes.totals[outcome][side].at(currency);

    if (total.rows > 0) by_outcome[outcome_names[outcome]] = to_json(total);
  }

  return {{"in", to_json(in)}, {"out", to_json(out)}, {"outcomes", by_outcome}};
}

Json leg_proof(const RunFacts& run, std::size_t leg) {
  const LegOutcomes& outcomes = run.outcomes[leg];
  Json proof = Json::object();
  for (const auto& [code, currency] : currencies_of(run.vocabulary)) {
    Json entry;
    std::uint64_t rows = 0;
    for (const std::size_t side : {platform, counterparty}) {
      const Total in = run.intake.leg_totals[leg][side].at(currency);
      entry[side_names[side]] = side_proof(in, outcomes, side, currency);
      rows += in.rows;
    }
    for (const auto& [name, gap] : {std::pair{"amount_differences", outcomes.amount_gaps.at(currency)},
                                    std::pair{"fee_differences", outcomes.fee_gaps.at(currency)}}) {
      entry[name] = {{"broken", to_json(gap.broken, "pairs")}, {"within_tolerance", to_json(gap.absorbed, "pairs")}};
    }
    if (rows > 0) proof[code] = entry;
  }
  return proof;
}

Json source_summary(const RunFacts& run, std::size_t source) {
  Json files = Json::array();
  std::uint64_t rows = 0;
  for (const FileRead& file : run.intake.files) {
    if (file.source != source) continue;
    files.push_back({{"file", file.path.string()}, {"format", file.traits.format}, {"rows", file.rows}});
    rows += file.rows;
  }
  const SourceRead& read = run.intake.sources[source];
  return {{"rows", rows},
          {"files", files},
          {"currencies", to_json(read.all, run.vocabulary)["currencies"]},
          {"on_no_leg", to_json(read.on_no_leg, run.vocabulary)},
          {"selected_by_no_leg", to_json(read.selected_by_no_leg, run.vocabulary)}};
}

Json shared_breaks(const RunFacts& run) {
  Json payments = Json::array();
  for (const auto& [place, breaks] : run.shared.listed) {
    Json legs;
    for (const auto& [leg, outcome, key] : breaks) {
      legs[run.spec.legs[leg].name] = {{"kind", outcome_names[index_of(outcome)]}, {"key", key}};
    }
    payments.push_back({{"file", run.intake.files[place.first].path.string()}, {"line", place.second}, {"legs", legs}});
  }
  return {{"count", run.shared.count}, {"first", payments}};
}

}  // namespace

std::string summary_json(const RunFacts& run) {
  Json summary;
  for (std::size_t leg = 0; leg < run.spec.legs.size(); ++leg) {
    const std::string& name = run.spec.legs[leg].name;
    const auto& counts = run.outcomes[leg].counts;
    summary["legs"][name]["matched"] = counts[index_of(Outcome::matched)];
    for (std::size_t outcome = 0; outcome < index_of(Outcome::matched); ++outcome) {
      if (outcome == index_of(Outcome::ambiguous) && run.spec.legs[leg].match == Match::rows) continue;
      summary["legs"][name][outcome_names[outcome]] = counts[outcome];
    }
    summary["failed_attempts"][name] = {{"rows", counts[index_of(Outcome::failed_attempt)]},
                                        {"counterparty_lists_failures", run.rules[leg].counterparty_lists_failures}};
    summary["proof"][name] = leg_proof(run, leg);
  }
  for (std::size_t source = 0; source < run.spec.sources.size(); ++source) {
    summary["sources"][run.spec.sources[source].name] = source_summary(run, source);
  }
  summary["broken_on_several_legs"] = shared_breaks(run);
  return to_text(summary, 2) + '\n';
}

}  // namespace clearday
