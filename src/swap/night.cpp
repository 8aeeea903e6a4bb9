#include "swap/night.h"

#include <fmt/ranges.h>

#include <atomic>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "swap/swap.h"

namespace clearday {
namespace {

constexpr std::size_t most_vanished_named = 20;
/// Each holds a shard in memory.
constexpr unsigned most_threads = 16;

/// No position that ended before this bears on the night: funding looks back to the cut-off before.
Instant looks_back_to(Database& database, Date night) { return cutoffs_of(database, night - 1).first; }

Price price_of(const Position& position, const Listing& listing, Pricer& pricer) {
  try {
    return pricer.price(position, listing);
  } catch (const Error& error) {
    throw Error(error.code(), "position {}: {}", excerpt(position.id), error.what());
  }
}

/// Puts the night's amount on the position or in the ledger, with the share of what it held that belongs to the lots
/// which have closed since `before`.
void share_out(Line& line, bool accrues, const Decimal& lots_before, Money held) {
  const Decimal left = abs(line.lots);
  Money released = left.units == 0 ? held : Money{};
  if (held != Money{} && left.units != 0 && left < lots_before)
    released = (Figure({held.minor_units}, "") * Figure(lots_before - left, "") / Figure(lots_before, "")).money(0);
  const Money kept = accrues && left.units != 0 ? line.price.amount : Money{};
  line.posted = released + (line.price.amount - kept);
  line.accrued = held - released + kept;
}

}  // namespace

std::pair<Instant, Instant> cutoffs_of(Database& database, Date night) {
  std::set<Instant> cutoffs;
  for (const auto& [symbol, instrument] : instruments_on(database, night, last_link(database)))
    cutoffs.insert(instrument.cutoff.of(night));
  if (cutoffs.empty()) cutoffs.insert(SwapCutoff().of(night));
  return {*cutoffs.begin(), *cutoffs.rbegin()};
}

Run plan_run(Database& database, Date night, bool may_carry_accruals) {
  Run run{.night = night, .link = last_link(database)};
  const std::optional<Run> base = last_carrying_run(database);
  run.carries_accruals = may_carry_accruals && (!base || base->night <= night);
  if (run.carries_accruals && base) run.base = base->number;
  run.shard_ends =
      LivePositions::plan_ranges(database, looks_back_to(database, night), shard_size_setting.count(database));
  return run;
}

struct Night::Inputs {
  LivePositions positions;
  /// The base run's lines that left swap on a position.
  KeptLines held;
  std::set<std::int64_t> vanished;
};

Night::Night(Book& book, const Accounts& accounts, Run run)
    : book_(book),
      accounts_(accounts),
      run_(std::move(run)),
      market_(book.database(), accounts, run_.night, run_.link),
      known_(PositionsKnown::at_link(book.database(), run_.link)) {
  if (run_.base) taken_in_through_ = run_numbered(book.database(), *run_.base).shard_ends.back();
}

Night::Inputs Night::read_inputs(PositionRange range) {
  Database& database = book_.database();
  std::unique_lock turn(mutex_);
  std::optional<Transaction> snapshot(std::in_place, database, Transaction::Mode::snapshot);
  Inputs inputs{{database, range, known_, looks_back_to(database, run_.night)}};
  database.query("SELECT position FROM vanished_positions WHERE position BETWEEN $1 AND $2", {range.first, range.last},
                 [&](const ResultRow& row) { inputs.vanished.insert(row.integer(0)); });
  if (!run_.base) return inputs;
  const Run base = run_numbered(database, *run_.base);
  const std::vector<Shard> shards = shards_of(database, base.number);
  snapshot.reset();
  turn.unlock();

  for (const Shard& shard : shards) {
    const PositionRange theirs = base.range_of(shard.index);
    if (shard.accruing == 0 || theirs.last < range.first || range.last < theirs.first) continue;
    LineFile(book_.files().path(shard.file)).for_each(LineFile::Detail::all, [&](const Line& line) {
      if (line.accrued != Money{} && range.first <= line.position && line.position <= range.last) inputs.held.add(line);
    });
  }
  return inputs;
}

void Night::price_shard(Inputs& inputs, Pricer& pricer, Lacks& lacks, std::vector<Line>& lines) const {
  boost::unordered_flat_map<std::int64_t, const Line*> held(inputs.held.lines.size());
  for (const Line& line : inputs.held.lines) held.emplace(line.position, &line);
  std::size_t vanished = 0;

  lines.clear();
  inputs.positions.for_each([&](const Position& position) {
    const Listing& listing = pricer.listing_of(position);
    const Decimal left = position.left_at(listing.cutoff);
    Line line{position.account,
              position.number,
              position.id,
              position.symbol,
              position.is_short ? -left : left,
              listing.cutoff,
              price_of(position, listing, pricer)};
    if (line.price.is_charge() && inputs.vanished.contains(position.number)) {
      lacks.closes.insert(
          ++vanished > most_vanished_named
              ? "the closes of more positions that a full snapshot lacks"
              : fmt::format("the close of position {}, which a full snapshot lacks (import position-events)",
                            excerpt(position.id)));
    }
    const bool accrues = listing.instrument.accrues && run_.carries_accruals;
    if (const auto before = held.find(position.number); before != held.end()) {
      share_out(line, accrues, abs(before->second->lots), before->second->accrued);
      held.erase(before);
    } else {
      share_out(line, accrues, position.lots,
                run_.carries_accruals && position.number > taken_in_through_ ? position.brought : Money{});
    }
    if (line.price.is_charge() || line.posted != Money{} || line.accrued != Money{}) lines.push_back(line);
  });
  // These ended before the night that this one looks back to.
  for (const auto& [number, before] : held) {
    lines.push_back({before->account,
                     number,
                     before->id,
                     before->symbol,
                     {},
                     market_.listings().at(std::string(before->symbol)).cutoff,
                     {},
                     before->accrued});
  }
  boost::sort::pdqsort(lines.begin(), lines.end(), [](const Line& a, const Line& b) { return a.key() < b.key(); });
}

Lacks Night::price(const Take& take, const std::function<bool(std::size_t)>& wanted) {
  Lacks all;
  std::atomic<std::ptrdiff_t> left = std::ssize(run_.shard_ends);
  const auto threads =
      static_cast<unsigned>(std::min<std::size_t>({usable_cores(), most_threads, run_.shard_ends.size()}));
  run_workers(threads, [&](unsigned, const std::stop_token& stop) {
    // A Pricer notes each lack once, so they add up over a thread's shards.
    Lacks lacks;
    Pricer pricer(market_, accounts_, lacks);
    std::vector<Line> lines;
    for (std::ptrdiff_t next = --left; next >= 0 && !stop.stop_requested(); next = --left) {
      const auto shard = static_cast<std::size_t>(next);
      if (wanted && !wanted(shard)) continue;
      Inputs inputs = read_inputs(run_.range_of(shard));
      price_shard(inputs, pricer, lacks, lines);
      if (run_.number == 0 ? lacks.missing.empty() : lacks.empty()) take(shard, lines);
    }
    in_turn([&] { all += lacks; });
  });
  return all;
}

void refuse_unless_due(Book& book, Date night) {
  book.refuse_before_start(night);
  const Instant cutoff = cutoffs_of(book.database(), night).second;
  if (book.now() < cutoff)
    throw Error(Code::not_due, "the swap of {} is not due until its cut-off at {}", to_string(night),
                to_string(cutoff));
}

void refuse_if_lacking(Date night, const Lacks& lacks) {
  if (lacks.empty()) return;
  std::vector<std::string> lines(lacks.missing.begin(), lacks.missing.end());
  lines.append_range(lacks.closes);
  for (const std::string& surprise : lacks.unconfirmed)
    lines.push_back(fmt::format("confirmation that {} (swap confirm, or import the right one)", surprise));
  throw Error(Code::missing_input, "the swap of {} cannot be charged without:\n  {}", to_string(night),
              fmt::join(lines, "\n  "));
}

void for_each_line(Book& book, std::int64_t run, LineFile::Detail detail, const LineVisitor& visit) {
  for (const Shard& shard : shards_of(book.database(), run)) {
    if (!shard.file.empty()) LineFile(book.files().path(shard.file)).for_each(detail, visit);
  }
}

}  // namespace clearday
