#include "reconcile/reconcile.h"

#include <numeric>

#include "core/machine.h"
#include "reconcile/cluster.h"
#include "reconcile/matcher.h"
#include "reconcile/summary.h"

namespace clearday {
namespace {

/// A run, up to where its breaks are to be given out.
class Matching {
 public:
  Matching(const Spec& spec, const Budget& budget, Progress& progress)
      : breaks(budget), spec_(spec), budget_(budget), rules_(spec.legs.size()), outcomes_(spec.legs.size()) {
    if (budget.cluster != nullptr) {
      intake = take_in_on_cluster(
          spec, vocabulary, budget, [&](const Intake& read) { breaks.expect_from(read); }, breaks, outcomes_);
      match(intake, every_leg(spec), [] {});
      return;
    }
    intake = take_in(spec, vocabulary, budget, progress,
                     [&](const Intake& read, std::span<const std::size_t> legs, std::uint64_t share) {
                       match(read, legs, [&] { progress.done += share; });
                     });
  }

  Reconciliation counts() const {
    Reconciliation result{.spilled_bytes = intake.spilled_bytes};
    for (std::size_t leg = 0; leg < spec_.legs.size(); ++leg)
      result.legs.push_back({spec_.legs[leg].name, outcomes_[leg].counts});
    for (const FileRead& file : intake.files) result.rows += file.rows;
    for (const SourceRead& source : intake.sources) {
      result.rows_on_no_leg += rows_of(source.on_no_leg);
      result.rows_selected_by_no_leg += rows_of(source.selected_by_no_leg);
    }
    return result;
  }

  Reconciliation summary(const SharedBreaks& shared) const {
    Reconciliation result = counts();
    result.broken_on_several_legs = shared.count;
    result.summary_json = summary_json({spec_, vocabulary, intake, rules_, outcomes_, shared});
    return result;
  }

  Vocabulary vocabulary;
  Breaks breaks;
  Intake intake;

 private:
  void match(const Intake& read, std::span<const std::size_t> legs, const std::function<void()>& after_each_partition) {
    for (const std::size_t leg : legs) rules_[leg] = rules_of(spec_, spec_.legs[leg], read.facts);
    breaks.expect_from(read);
    match_legs({spec_, read, vocabulary, budget_, rules_, breaks}, legs, outcomes_, after_each_partition);
  }

  const Spec& spec_;
  const Budget& budget_;
  std::vector<LegRules> rules_;
  std::vector<LegOutcomes> outcomes_;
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
  const Matching matching(spec, budget, progress);
  make_folders(out_folder);
  const File lock = File::lock_folder(out_folder);
  const StagedFile breaks_csv(out_folder / "breaks.csv");
  const StagedFile summary(out_folder / "summary.json");
  progress.begin("Writing breaks", matching.counts().breaks());
  File breaks_file = File::create(breaks_csv.staging_path());
  Reconciliation result =
      matching.summary(matching.breaks.write_csv(breaks_file, spec, matching.intake, matching.vocabulary, progress));
  File::create(summary.staging_path()).append(result.summary_json);
  StagedFile::publish({&breaks_csv, &summary});
  return result;
}

Reconciliation reconcile(const Spec& spec, const BreakVisit& visit, const Budget& budget, Progress& progress) {
  const Matching matching(spec, budget, progress);
  return matching.summary(matching.breaks.for_each(visit, matching.intake, matching.vocabulary));
}

}  // namespace clearday
