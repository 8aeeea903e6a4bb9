#include "reconcile/reconcile.h"

#include <atomic>
#include <mutex>
#include <numeric>

#include "core/machine.h"
#include "reconcile/breaks.h"
#include "reconcile/intake.h"
#include "reconcile/matcher.h"
#include "reconcile/summary.h"

namespace clearday {
namespace {

bool lists_failures(const Spec& spec, const Intake& intake, std::size_t source) {
  if (const std::optional<bool> declared = spec.sources[source].lists_failures) return *declared;
  for (const FileRead& file : intake.files) {
    if (file.source == source && file.traits.lists_failures) return *file.traits.lists_failures;
  }
  return intake.sources[source].has_failed_rows;
}

std::vector<LegRules> rules_of(const Spec& spec, const Intake& intake) {
  std::vector<LegRules> rules;
  for (const Leg& leg : spec.legs) {
    rules.push_back({leg.tolerances, lists_failures(spec, intake, spec.source_index(leg.sides[counterparty].source))});
  }
  return rules;
}

std::vector<LegOutcomes> match_all(const Intake& intake, std::span<const LegRules> rules, const RecordOrder& order,
                                   const Budget& budget, Breaks& breaks, Progress& progress) {
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  for (std::size_t leg = 0; leg < rules.size(); ++leg) {
    for (std::size_t partition = 0; partition < intake.leg_streams[leg].partitions(); ++partition)
      tasks.emplace_back(leg, partition);
  }
  progress.begin("Matching", tasks.size());

  std::vector<LegOutcomes> outcomes(rules.size());
  std::atomic<std::size_t> next_task = 0;
  std::mutex mutex;
  run_workers(budget.workers, [&](unsigned worker, const std::stop_token& stop) {
    Matcher matcher(intake, rules, order, budget, breaks, worker);
    for (std::size_t task = next_task++; task < tasks.size() && !stop.stop_requested(); task = next_task++) {
      matcher.match(tasks[task].first, tasks[task].second);
      ++progress.done;
    }
    breaks.finish(worker);
    const std::scoped_lock lock(mutex);
    for (std::size_t leg = 0; leg < outcomes.size(); ++leg) outcomes[leg] += matcher.outcomes()[leg];
  });
  return outcomes;
}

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
  Intake intake = take_in(spec, vocabulary, budget, progress);
  const std::vector<LegRules> rules = rules_of(spec, intake);
  Breaks breaks(intake, budget);
  const std::vector<LegOutcomes> outcomes = match_all(intake, rules, RecordOrder(vocabulary), budget, breaks, progress);

  Reconciliation result;
  for (std::size_t leg = 0; leg < spec.legs.size(); ++leg)
    result.legs.push_back({spec.legs[leg].name, outcomes[leg].counts});
  for (const FileRead& file : intake.files) result.rows += file.rows;
  for (const SourceRead& source : intake.sources) result.rows_selected_by_no_leg += rows_of(source.selected_by_no_leg);
  for (const Partitions& partitions : intake.partitions) result.spilled_bytes += partitions.spilled_bytes();
  intake.partitions.clear();

  make_folders(out_folder);
  const File lock = File::lock_folder(out_folder);
  const StagedFile breaks_csv(out_folder / "breaks.csv");
  const StagedFile summary(out_folder / "summary.json");
  progress.begin("Writing breaks", result.breaks());
  File breaks_file = File::create(breaks_csv.staging_path());
  const SharedBreaks shared = breaks.write_csv(breaks_file, spec, vocabulary, progress);
  result.broken_on_several_legs = shared.count;
  result.summary_json = summary_json({spec, vocabulary, intake, rules, outcomes, shared});
  File::create(summary.staging_path()).append(result.summary_json);
  StagedFile::publish({&breaks_csv, &summary});
  return result;
}

}  // namespace clearday
