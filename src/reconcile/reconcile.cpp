#include "reconcile/reconcile.h"

#include <atomic>
#include <mutex>
#include <numeric>

#include "core/machine.h"
#include "reconcile/breaks.h"
#include "reconcile/intake.h"
#include "reconcile/matcher.h"
#include "reconcile/payouts.h"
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

LegRules rules_of(const Spec& spec, const Leg& leg, const Intake& intake) {
  const Sides<std::size_t> sources = spec.sources_of(leg);
  const bool is_for_payouts = leg.match == Match::payouts;
  Duration time = is_for_payouts ? 5 * twenty_four_hours : 300 * second;
  for (const FileRead& file : intake.files) {
    if (!is_for_payouts && std::ranges::contains(sources, file.source))
      time = std::max(time, file.traits.time_tolerance.value_or(time));
  }
  return {.tolerances = {leg.time_tolerance.value_or(time), leg.amount_tolerance, leg.fee_tolerance},
          .counterparty_lists_failures = lists_failures(spec, intake, sources[counterparty]),
          .splits = leg.match == Match::splits,
          .compares_times = !is_for_payouts};
}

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
    std::vector<std::pair<std::size_t, std::size_t>> tasks;
    for (const std::size_t leg : legs) {
      rules[leg] = rules_of(spec_, spec_.legs[leg], intake);
      for (std::size_t partition = 0; partition < intake.leg_streams[leg].partitions(); ++partition)
        tasks.emplace_back(leg, partition);
    }
    breaks.expect_from(intake);
    const RecordOrder order(vocabulary_);
    const bool last_wave = legs.back() + 1 == spec_.legs.size();

    std::atomic<std::size_t> next_task = 0;
    std::mutex mutex;
    run_workers(budget_.workers, [&](unsigned worker, const std::stop_token& stop) {
      Matcher matcher(intake, order, budget_);
      std::vector<LegOutcomes> found(outcomes.size());
      for (std::size_t task = next_task++; task < tasks.size() && !stop.stop_requested(); task = next_task++) {
        const auto [leg, partition] = tasks[task];
        Settler settler(leg, rules[leg], found[leg], breaks, worker);
        if (spec_.legs[leg].match == Match::payouts) {
          match_payouts(intake.payout_rows[leg], settler);
        } else {
          matcher.match(intake.leg_streams[leg], partition, settler);
        }
        progress_.done += progress_share;
      }
      if (last_wave) breaks.finish(worker);
      const std::scoped_lock lock(mutex);
      for (const std::size_t leg : legs) outcomes[leg] += found[leg];
    });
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
