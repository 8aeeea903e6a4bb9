// The first half of a run: reads every file once and deals its rows into the partitions of each leg that takes them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "core/progress.h"
#include "formats/records.h"
#include "reconcile/budget.h"
#include "reconcile/outcome.h"
#include "reconcile/partitions.h"
#include "reconcile/payout_rows.h"
#include "reconcile/routes.h"
#include "reconcile/spec.h"

namespace clearday {

struct FileRead {
  std::size_t source = 0;
  Path path;
  /// Whether more than one leg has it on the platform's side.
  bool is_shared_platform = false;
  FormatTraits traits;
  std::uint64_t rows = 0;
  std::uint32_t last_line = 0;
};

struct SourceRead {
  ByCurrency<Total> all;
  ByCurrency<Total> on_no_leg;
  /// Rows that every leg with a `where` passed over. A leg without one may still have taken them.
  ByCurrency<Total> selected_by_no_leg;
};

struct Intake {
  /// PackedRecord::file indexes this.
  std::vector<FileRead> files;
  /// These two are by source.
  std::vector<SourceFacts> facts;
  std::vector<SourceRead> sources;
  /// What each side of each leg took.
  std::vector<Sides<ByCurrency<Total>>> leg_totals;
  /// For each leg. Legs of payouts have these in the place of partitions.
  std::vector<PayoutRows> payout_rows;
  std::vector<LegStreams> leg_streams;
  std::uint64_t spilled_bytes = 0;
  /// One for each worker.
  std::deque<Partitions> partitions;

  /// Refuses more than a run takes.
  FileRead& add_file(std::size_t source, const Path& path, const SourceRoutes& routes);
  /// Once all is read: a side that takes every row of its source has the source's totals.
  void total_whole_sources(std::span<const SourceRoutes> routes);
};

/// Gives an intake that has its facts empty partitions, and the routes their streams.
void lay_out(Intake& intake, const Spec& spec, std::span<SourceRoutes> routes, const Budget& budget);
/// The same with one partition for each leg, for a process that matches none of the records.
void lay_out_unparted(Intake& intake, const Spec& spec, std::span<SourceRoutes> routes, const Budget& budget);

std::vector<std::size_t> every_leg(const Spec& spec);

/// So that its memory is used again.
void release_leg(Intake& intake, std::size_t leg);

/// Given legs whose records are all in. It adds `progress_share` to the progress as it matches each partition.
using MatchLegs = std::function<void(const Intake&, std::span<const std::size_t> legs, std::uint64_t progress_share)>;

/// Hands over each leg as soon as its files are read, and then uses its memory for the next.
/// Refuses if any file has a bad row or fails its controls. The result has no partitions left.
Intake take_in(const Spec& spec, Vocabulary& vocabulary, const Budget& budget, Progress& progress,
               const MatchLegs& match);

}  // namespace clearday
