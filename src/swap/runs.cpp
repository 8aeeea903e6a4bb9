#include "swap/runs.h"

#include <fmt/ranges.h>

#include <ranges>

#include "ledger/postings.h"
#include "swap/market.h"

namespace clearday {
namespace {

std::optional<std::int64_t> number_in(const ResultRow& row, std::size_t column) {
  return row.is_null(column) ? std::nullopt : std::optional(row.integer(column));
}

void doubt(Change& change, std::span<const Date> nights) {
  std::vector<Value> rows;
  const std::int64_t link = last_link(change.database());
  for (const Date night : nights) rows.append_range(std::array<Value, 2>{night, link});
  change.database().upsert("swap_doubts", 1, rows);
}

}  // namespace

Run run_numbered(Database& database, std::int64_t number) {
  Run run;
  database.query("SELECT day, link, carries_accruals, base, shard_ends FROM swap_runs WHERE seq = $1", {number},
                 [&](const ResultRow& row) {
                   run = {number, row.date(0), row.integer(1), row.integer(2) != 0, number_in(row, 3)};
                   for (const auto end : std::views::split(row.text(4), ' '))
                     run.shard_ends.push_back(std::stoll(std::string(std::string_view(end))));
                 });
  if (run.shard_ends.empty()) throw Error(Code::storage, "the book has lost swap run {}; run clearday verify", number);
  return run;
}

std::optional<Run> latest_run(Database& database, Date night) {
  return database.integer("SELECT max(seq) FROM swap_runs WHERE day = $1", {night}).transform([&](std::int64_t number) {
    return run_numbered(database, number);
  });
}

void record_run(Change& change, Run& run) {
  run.number = change.append("swap_runs", {run.night, run.link, run.carries_accruals, run.base,
                                           fmt::to_string(fmt::join(run.shard_ends, " "))});
}

std::vector<Shard> shards_of(Database& database, std::int64_t run) {
  std::vector<Shard> shards;
  database.query("SELECT shard, file, lines, accruing FROM swap_shards WHERE run = $1 ORDER BY shard", {run},
                 [&](const ResultRow& row) {
                   shards.emplace_back(static_cast<std::size_t>(row.integer(0)), row.string(1), row.integer(2),
                                       row.integer(3));
                 });
  return shards;
}

std::vector<NightSettlement> settlements_where(Database& database, std::string_view condition,
                                               Database::Parameters parameters) {
  std::vector<NightSettlement> found;
  database.query(
      fmt::format("SELECT seq, day, run, replaced_run, correction, first_entry, last_entry FROM swap_settlements "
                  "WHERE {} ORDER BY seq",
                  condition),
      parameters, [&](const ResultRow& row) {
        found.emplace_back(row.integer(0), row.date(1), number_in(row, 2), number_in(row, 3), !row.is_null(4),
                           row.integer(5), row.integer(6));
      });
  return found;
}

std::optional<NightSettlement> current_settlement(Database& database, Date night) {
  const std::vector<NightSettlement> all = settlements_where(database, "day = $1", {night});
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::optional<Run> last_carrying_run(Database& database) {
  return database
      .integer(
          "SELECT s.run FROM swap_settlements s JOIN swap_runs r ON r.seq = s.run "
          "WHERE r.carries_accruals = 1 AND s.correction IS NULL ORDER BY s.seq DESC LIMIT 1")
      .transform([&](std::int64_t number) { return run_numbered(database, number); });
}

std::optional<NightProgress> progress_of_night(Database& database, Date night) {
  const std::optional<NightSettlement> settlement = current_settlement(database, night);
  const std::optional<Run> run =
      settlement && settlement->run ? run_numbered(database, *settlement->run) : latest_run(database, night);
  if (!run) return std::nullopt;
  NightProgress progress{.night = night,
                         .run = run->number,
                         .shards = run->shard_ends.size(),
                         .started = provenance_of(database, "swap_runs", run->number).recorded};
  for (const Shard& shard : shards_of(database, run->number)) {
    ++progress.shards_priced;
    progress.positions += shard.lines;
  }
  if (settlement) {
    progress.state = settlement->run ? NightProgress::State::settled : NightProgress::State::reversed;
    progress.settled = provenance_of(database, "swap_settlements", settlement->number).recorded;
  }
  return progress;
}

std::vector<Date> nights_run(Database& database, Date first) { return days_in(database, "swap_runs", first); }

void doubt_nights(Change& change, Date first, Date last) {
  doubt(change, days_in(change.database(), "swap_runs", first, last + 1));
}

void doubt_nights_after(Change& change, Instant earliest) {
  Database& database = change.database();
  std::vector<Date> nights = days_in(database, "swap_runs", Date::in_utc(earliest) - 2);
  // Trades that go on after a cut-off are no reason to look at its night again.
  while (!nights.empty() &&
         std::ranges::none_of(instruments_on(database, nights.front(), last_link(database)) | std::views::values,
                              [&](const Instrument& one) { return earliest < one.cutoff.of(nights.front()); }))
    nights.erase(nights.begin());
  doubt(change, nights);
}

std::map<Date, std::int64_t> doubted_nights(Database& database) {
  std::map<Date, std::int64_t> nights;
  database.query("SELECT day, link FROM swap_doubts", {},
                 [&](const ResultRow& row) { nights.emplace(row.date(0), row.integer(1)); });
  return nights;
}

}  // namespace clearday
