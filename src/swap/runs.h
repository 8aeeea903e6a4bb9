// The book's record of swap: runs, their shards, and the settlements that post them.
//
// A run prices a night from the inputs that the book had at one link of its chain. A settlement makes a run the
// night's charges. The first posts the run, and each later one the difference from the run before.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "swap/positions.h"

namespace clearday {

struct Run {
  /// Zero if it is not recorded.
  std::int64_t number = 0;
  Date night;
  std::int64_t link = 0;
  /// Only a run that comes after all earlier nights and before any later one keeps swap on positions. Any other posts
  /// what it charges at once, which leaves the sum right.
  bool carries_accruals = false;
  /// The run whose accruals it carries on.
  std::optional<std::int64_t> base;
  /// The last position number of each shard.
  std::vector<std::int64_t> shard_ends;

  PositionRange range_of(std::size_t shard) const {
    return {shard == 0 ? 1 : shard_ends[shard - 1] + 1, shard_ends.at(shard)};
  }
};

Run run_numbered(Database& database, std::int64_t number);
std::optional<Run> latest_run(Database& database, Date night);
void record_run(Change& change, Run& run);

struct Shard {
  std::size_t index = 0;
  /// Relative to the book. Empty if it has no lines.
  std::string file;
  std::int64_t lines = 0;
  /// Lines that leave swap on their position.
  std::int64_t accruing = 0;
};

/// Those that are priced, in order.
std::vector<Shard> shards_of(Database& database, std::int64_t run);

struct NightSettlement {
  std::int64_t number = 0;
  Date night;
  /// With none, the night is reversed.
  std::optional<std::int64_t> run;
  /// What it took the place of, if `is_correction`.
  std::optional<std::int64_t> replaced_run;
  bool is_correction = false;
  std::int64_t first_entry = 0;
  std::int64_t last_entry = 0;
};

/// `condition` is SQL. In the order in which they were made.
std::vector<NightSettlement> settlements_where(Database& database, std::string_view condition,
                                               Database::Parameters parameters);
std::optional<NightSettlement> current_settlement(Database& database, Date night);
/// The last settled run that carries accruals.
std::optional<Run> last_carrying_run(Database& database);

struct NightProgress {
  enum class State : std::uint8_t { running, settled, reversed };
  static constexpr std::array<std::string_view, 3> state_names = {"running", "settled", "reversed"};

  Date night;
  std::int64_t run = 0;
  State state = State::running;
  std::int64_t positions = 0;
  std::size_t shards = 0;
  std::size_t shards_priced = 0;
  Instant started;
  std::optional<Instant> settled;
};

/// Of the run that is settled, or else of the latest. Nothing if the night has none.
std::optional<NightProgress> progress_of_night(Database& database, Date night);
/// Those that have a run, in order.
std::vector<Date> nights_run(Database& database, Date first);

/// An import calls this for the nights that it may have changed, if they have a run.
void doubt_nights(Change& change, Date first, Date last);
/// The same for position events from `earliest` on.
void doubt_nights_after(Change& change, Instant earliest);

/// By night, the link after which its inputs last changed.
std::map<Date, std::int64_t> doubted_nights(Database& database);

}  // namespace clearday
