#include "reconcile/reconcile.h"

#include <numeric>

#include "core/machine.h"
#include "reconcile/breaks.h"
#include "reconcile/intake.h"
#include "reconcile/matcher.h"
#include "reconcile/summary.h"

namespace clearday {
namespace {

/// Matches legs as the intake hands them over.
class Matching {
 public:
  Matching(const Spec& spec, const Vocabulary& vocabulary, const Budget& budget, Progress& progress)
      : rules(spec.legs.size()),
        outcomes(spec.legs.size()),
        breaks(budget),
        spec_(spec),
        vocabulary_(vocabulary),
        budget_(budget),
        progress_(progress) {}

  void operator()(const Intake& intake, std::span<const std::size_t> legs, std::uint64_t progress_share) {
    for (const std::size_t leg : legs) rules[leg] = rules_of(spec_, spec_.legs[leg], intake.facts);
    breaks.expect_from(intake);
    match_legs({spec_, intake, vocabulary_, budget_, rules, breaks}, legs, outcomes,
               [&] { progress_.done += progress_share; });
  }

  std::vector<LegRules> rules;
  std::vector<LegOutcomes> outcomes;
  Breaks breaks;

 private:
  const Spec& spec_;
  const Vocabulary& vocabulary_;
  const Budget& budget_;
  Progress& progress_;
};

}  // namespace

std::uint64_t Reconciliation::LegCounts::breaks() const {
  return std::accumulate(counts.begin(), counts.begin() + index_of(Outcome::matched), std::uint64_t{0});
}

std::uint64_t Reconciliation::breaks() const {
  std::uint64_t count = 0;
  for (const LegCounts& leg : legs) count += leg.breaks();
  return count;
}

Reconciliation reconcile(const Spec& spec, const Path& out_folder, const Budget& budget, Progress& progress) {
  Vocabulary vocabulary;
  Matching matching(spec, vocabulary, budget, progress);
  const Intake intake = take_in(spec, vocabulary, budget, progress, std::ref(matching));

  Reconciliation result{.spilled_bytes = intake.spilled_bytes};
  for (std::size_t leg = 0; leg < spec.legs.size(); ++leg)
    result.legs.push_back({spec.legs[leg].name, matching.outcomes[leg].counts});
  for (const FileRead& file : intake.files) result.rows += file.rows;
  for (const SourceRead& source : intake.sources) {
    result.rows_on_no_leg += rows_of(source.on_no_leg);
    result.rows_selected_by_no_leg += rows_of(source.selected_by_no_leg);
  }

  make_folders(out_folder);
  const File lock = File::lock_folder(out_folder);
  const StagedFile breaks_csv(out_folder / "breaks.csv");
  const StagedFile summary(out_folder / "summary.json");
  progress.begin("Writing breaks", result.breaks());
  File breaks_file = File::create(breaks_csv.staging_path());
  const SharedBreaks shared = matching.breaks.write_csv(breaks_file, spec, intake, vocabulary, progress);
  result.broken_on_several_legs = shared.count;
  result.summary_json = summary_json({spec, vocabulary, intake, matching.rules, matching.outcomes, shared});
  File::create(summary.staging_path()).append(result.summary_json);
  StagedFile::publish({&breaks_csv, &summary});
  return result;
}

}  // namespace clearday
