#include "reconcile/intake.h"

#include <algorithm>
#include <memory>
#include <mutex>

#include "formats/catalogue.h"
#include "reconcile/dealer.h"

namespace clearday {
namespace {

/// Planned for in the place of a pipe's size.
constexpr std::uint64_t assumed_pipe_bytes = std::uint64_t{1} << 30;

constexpr std::size_t most_files = 8192;

class Reading {
 public:
  Reading(const Spec& spec, Vocabulary& vocabulary, Progress& progress)
      : spec_(spec), vocabulary_(vocabulary), progress_(progress), routes_(routes_of(spec, vocabulary)) {}

  Intake run(const Budget& budget, const MatchLegs& match) && {
    const std::uint64_t disk_bytes = examine_files();
    fit_routes(spec_, intake_.facts, routes_);
    lay_out(intake_, spec_, routes_, budget);

    std::uint64_t partitions = 0;
    for (const LegStreams& streams : intake_.leg_streams) partitions += streams.partitions();
    const std::uint64_t share = disk_bytes / 3 / partitions;
    progress_.begin("Reconciling", disk_bytes + (share * partitions));
    for (const std::vector<std::size_t>& legs : waves()) {
      read_sources_of(legs, budget);
      if (!bad_rows_.any() && !failed_controls_) match(intake_, legs, share);
      for (const std::size_t leg : legs) release_leg(intake_, leg);
    }
    bad_rows_.refuse_if_any();
    if (failed_controls_) std::rethrow_exception(failed_controls_);
    for (const Partitions& worker : intake_.partitions) intake_.spilled_bytes += worker.spilled_bytes();
    intake_.partitions.clear();
    intake_.total_whole_sources(routes_);
    return std::move(intake_);
  }

 private:
  struct Task {
    std::unique_ptr<RecordFile> open;
    std::uint64_t expected_bytes = 0;
    unsigned readers = 0;
    bool due = false;
    bool exhausted = false;
  };

  void open(const FileRead& file, Task& task) {
    const SourceLayout& layout = spec_.sources[file.source].layout;
    const auto held = spec_.in_memory.find(file.path);
    OpenedFile opened =
        open_file(held != spec_.in_memory.end() ? Input{.name = file.path,
                                                        .expected_size = held->second.rows.transform(text_bytes_of),
                                                        .rows = held->second.table}
                                                : open_input(file.path, &progress_.done),
                  layout.read);
    task.expected_bytes = opened.input.expected_size.value_or(assumed_pipe_bytes);
    any_read_in_turn_ |= opened.is_serial;
    task.open = std::make_unique<RecordFile>(std::move(opened), layout, routes_[file.source].request, vocabulary_);
  }

  /// Opens every file before any is read, so that a missing column is refused at once. Gives their size.
  std::uint64_t examine_files() {
    intake_.facts.resize(spec_.sources.size());
    std::uint64_t disk_bytes = 0;
    for (std::size_t source = 0; source < spec_.sources.size(); ++source) {
      for (const Path& path : spec_.sources[source].files) {
        FileRead& file = intake_.add_file(source, path, routes_[source]);
        Task& task = tasks_.emplace_back();
        open(file, task);
        file.traits = task.open->traits();
        intake_.facts[source].add(file.traits, task.expected_bytes);
        // A pipe cannot be opened again.
        if (spec_.in_memory.contains(path) || !std::filesystem::is_regular_file(path)) continue;
        disk_bytes += std::filesystem::file_size(path);
        task.open.reset();
      }
    }
    return disk_bytes;
  }

  /// One leg at a time needs the least memory. But files that threads cannot share are better read side by side.
  std::vector<std::vector<std::size_t>> waves() const {
    std::vector<std::vector<std::size_t>> result;
    for (std::size_t leg = 0; leg < spec_.legs.size(); ++leg) {
      if (result.empty() || !any_read_in_turn_) result.emplace_back();
      result.back().push_back(leg);
    }
    return result;
  }

  void read_sources_of(std::span<const std::size_t> legs, const Budget& budget) {
    for (const std::size_t leg : legs) {
      const Sides<std::size_t> sources = spec_.sources_of(spec_.legs[leg]);
      for (std::size_t file = 0; file < tasks_.size(); ++file)
        tasks_[file].due |= std::ranges::contains(sources, intake_.files[file].source);
    }
    run_workers(budget.workers, [&](unsigned worker, const std::stop_token& stop) {
      Dealer dealer(intake_.partitions[worker], spec_, vocabulary_);
      while (!stop.stop_requested() && read_a_file(dealer, stop)) {
      }
      intake_.partitions[worker].seal();
      const std::scoped_lock lock(mutex_);
      std::move(dealer).hand_over(intake_);
    });
  }

  /// Takes the largest of the files with the fewest readers, since one thread at a time can decompress a file.
  bool read_a_file(Dealer& dealer, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto chosen = std::ranges::min_element(
        tasks_, {}, [](const Task& t) { return std::tuple(t.exhausted || !t.due, t.readers, ~t.expected_bytes); });
    Task& task = *chosen;
    if (task.exhausted || !task.due) return false;
    const auto index = static_cast<std::uint32_t>(chosen - tasks_.begin());
    FileRead& file = intake_.files[index];
    if (!task.open) open(file, task);
    ++task.readers;
    lock.unlock();

    std::uint64_t rows = 0;
    std::uint32_t last_line = 0;
    task.open->read(bad_rows_, [&](const RecordBatch& batch) {
      rows += batch.size;
      last_line = batch.line[batch.size - 1];
      if (!bad_rows_.any()) dealer.deal(batch, index, file.source, routes_[file.source]);
      return !stop.stop_requested();
    });

    lock.lock();
    file.rows += rows;
    file.last_line = std::max(file.last_line, last_line);
    task.exhausted = true;
    if (--task.readers == 0) close(task, spec_.sources[file.source]);
    return true;
  }

  /// Bad rows upset totals too, and say more, so failed controls wait for the end.
  void close(Task& task, const Source& source) {
    const std::unique_ptr<RecordFile> file = std::move(task.open);
    try {
      if (source.check_controls) file->check_controls();
    } catch (const Error&) {
      if (!failed_controls_) failed_controls_ = std::current_exception();
    }
  }

  const Spec& spec_;
  Vocabulary& vocabulary_;
  Progress& progress_;
  std::vector<SourceRoutes> routes_;

  /// Whether a file is a pipe or compressed, so that threads cannot share it well.
  bool any_read_in_turn_ = false;
  BadRows bad_rows_;

  std::mutex mutex_;
  std::vector<Task> tasks_;
  Intake intake_;
  std::exception_ptr failed_controls_;
};

}  // namespace

FileRead& Intake::add_file(std::size_t source, const Path& path, const SourceRoutes& routes) {
  if (files.size() == most_files)
    throw Error(Code::over_limit, "a run takes at most {} files; join some of them", most_files);
  return files.emplace_back(source, path, std::ranges::count(routes.routes, platform, &Route::side) > 1);
}

void Intake::total_whole_sources(std::span<const SourceRoutes> routes) {
  for (const auto& [of_source, read] : std::views::zip(routes, sources)) {
    for (const Route& route : of_source.routes) {
      if (route.takes_every_row()) leg_totals[route.leg][route.side] = read.all;
    }
  }
}

void lay_out(Intake& intake, const Spec& spec, std::span<SourceRoutes> routes, const Budget& budget) {
  std::vector<std::uint64_t> leg_bytes;
  for (const Leg& leg : spec.legs) {
    const auto [ours, theirs] = spec.sources_of(leg);
    // A leg that selects takes about as much of the platform as its counterparty has.
    const std::uint64_t bytes = intake.facts[theirs].expected_bytes +
                                intake.facts[leg.sides[platform].where.empty() ? ours : theirs].expected_bytes;
    leg_bytes.push_back(leg.match == Match::payouts ? 0 : bytes);
  }
  const PartitionPlan plan = plan_partitions(leg_bytes, budget);
  std::size_t streams = 0;
  for (const int bits : plan.bits) streams += 2 * intake.leg_streams.emplace_back(streams, bits).partitions();
  for (unsigned worker = 0; worker < budget.workers; ++worker)
    intake.partitions.emplace_back(streams, budget.partition_bytes, plan.chunk_bytes, budget.spill_folder);
  intake.sources.resize(spec.sources.size());
  intake.leg_totals.resize(spec.legs.size());
  intake.payout_rows.resize(spec.legs.size());
  for (SourceRoutes& source : routes) {
    for (Route& route : source.routes) route.streams = intake.leg_streams[route.leg];
  }
}

void lay_out_unparted(Intake& intake, const Spec& spec, std::span<SourceRoutes> routes, const Budget& budget) {
  for (SourceFacts& facts : intake.facts) facts.expected_bytes = 0;
  lay_out(intake, spec, routes, budget);
}

std::vector<std::size_t> every_leg(const Spec& spec) {
  return std::views::iota(0UZ, spec.legs.size()) | std::ranges::to<std::vector>();
}

void release_leg(Intake& intake, std::size_t leg) {
  const LegStreams& streams = intake.leg_streams[leg];
  for (Partitions& worker : intake.partitions) {
    for (std::size_t i = 0; i < 2 * streams.partitions(); ++i) worker.release(streams.first + i);
  }
}

Intake take_in(const Spec& spec, Vocabulary& vocabulary, const Budget& budget, Progress& progress,
               const MatchLegs& match) {
  return Reading(spec, vocabulary, progress).run(budget, match);
}

}  // namespace clearday
