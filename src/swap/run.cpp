// A run has two phases. It freezes its inputs and prices every shard, each of which is kept as soon as it is done.
// Then it posts, in one transaction.
#include <ranges>

#include "store/staging.h"
#include "swap/settle.h"

namespace clearday {
namespace {

bool has_changed_since(Database& database, const Run& run) {
  return database.integer("SELECT link FROM swap_doubts WHERE day = $1", {run.night}) > run.link;
}

/// A night that charged nothing may be run afresh once its positions come, since nothing would be posted twice.
bool is_settled(Database& database, Date night) {
  const std::optional<NightSettlement> settlement = current_settlement(database, night);
  if (!settlement) return false;
  if (settlement->is_correction || !settlement->run) return true;
  return std::ranges::any_of(shards_of(database, *settlement->run), &Shard::lines) ||
         !has_changed_since(database, run_numbered(database, *settlement->run));
}

bool carries_on_alike(const Run& a, const Run& b) {
  return a.carries_accruals == b.carries_accruals && a.base == b.base;
}

/// Takes up a run that was left unfinished, unless its inputs have changed.
Run freeze(Change& change, Date night, const ShareShards& share) {
  Database& database = change.database();
  Run run = plan_run(database, night, true);
  const std::optional<Run> unfinished = latest_run(database, night);
  if (unfinished && carries_on_alike(*unfinished, run) && !has_changed_since(database, *unfinished)) return *unfinished;
  record_run(change, run);
  if (share && run.shard_ends.size() > 1) share(change, run.number, run.shard_ends.size());
  return run;
}

bool is_priced(Database& database, const Run& run, std::size_t shard) {
  return database.integer("SELECT seq FROM swap_shards WHERE run = $1 AND shard = $2", {run.number, shard}).has_value();
}

Lacks price_recorded(Book& book, Night& night, std::optional<std::size_t> only = {}) {
  const Run& run = night.run();
  const auto keep = [&](std::size_t shard, std::span<const Line> lines) {
    Staging staging(book);
    std::string name;
    if (!lines.empty()) {
      name = fmt::format("swap/{}/{}-{}-{}.parquet", to_string(run.night), run.number, shard, staging.token());
      Staging::Output& output = staging.create(name);
      output.write(encode_lines(lines));
      output.close();
    }
    staging.upload();
    const auto accruing = std::ranges::count_if(lines, [](const Line& line) { return line.accrued != Money{}; });
    night.in_turn([&] {
      Change change = book.change("swap run " + to_string(run.night));
      if (is_priced(change.database(), run, shard)) return;
      staging.publish(change);
      change.append("swap_shards", {run.number, shard, name, lines.size(), accruing});
      change.commit();
    });
  };
  return night.price(keep, [&](std::size_t shard) {
    bool wanted = only.value_or(shard) == shard;
    if (wanted) night.in_turn([&] { wanted = !is_priced(book.database(), run, shard); });
    return wanted;
  });
}

/// A recorded run, ready to price outside any transaction.
struct Frozen {
  Accounts accounts;
  Night night;

  /// The snapshot lasts until it is made.
  Frozen(Book& book, const Run& run) : Frozen(book, run, book.snapshot()) {}

 private:
  Frozen(Book& book, const Run& run, const Transaction& /*snapshot*/) : accounts(book), night(book, accounts, run) {}
};

void post(Change& change, Accounts& accounts, const Run& run, const std::vector<RunTotals::Due>& dues) {
  const bool has_one_cutoff = dues.empty() || dues.front().cutoff == dues.back().cutoff;
  const std::string prefix = fmt::format("{}swap:{}:", own_entry_prefix, to_string(run.night));
  std::vector<Entry> entries;
  for (const RunTotals::Due& due : dues) {
    Entry& entry = entries.emplace_back(swap_entry(accounts, &change, due));
    entry.id = prefix + (has_one_cutoff ? "" : to_string(due.cutoff) + ':') + accounts[due.account].id;
    // So that it falls in the day that ends at the cut-off.
    entry.time = due.cutoff - nanosecond;
  }
  const std::int64_t first_entry = last_entry(change.database()) + 1;
  LedgerWriter ledger(change, accounts, Floors::passed);
  ensure(std::ranges::all_of(ledger.post(entries), &Appended::is_new), "a night that is not settled has no entries");
  ledger.finish();
  record_settlement(change, run.night, run.number, std::nullopt, first_entry);
}

/// Nothing if another process settled the night first, or there are no positions at all.
std::optional<SwapRun> settle(Book& book, Date night, const ShareShards& share) {
  const std::string action = "swap run " + to_string(night);
  Database& database = book.database();
  for (;;) {
    Change freezing = book.change(action);
    if (is_settled(database, night) || !has_positions(database)) return std::nullopt;
    const Run run = freeze(freezing, night, share);
    freezing.commit();

    Frozen frozen(book, run);
    refuse_if_lacking(night, price_recorded(book, frozen.night));
    SwapRun result;
    const RunTotals totals(book, frozen.accounts, run.number);
    totals.summarise(result);
    const std::vector<RunTotals::Due> dues = totals.postings();

    Change posting = book.change(action);
    const std::optional<NightSettlement> meanwhile = current_settlement(database, night);
    if (is_settled(database, night) || (meanwhile && meanwhile->run == run.number)) return std::nullopt;
    // Another night may have been settled meanwhile, and have moved what has accrued.
    if (!carries_on_alike(run, plan_run(database, night, true))) continue;
    std::optional<Accounts> newer;
    post(posting, frozen.accounts.is_current() ? frozen.accounts : newer.emplace(book), run, dues);
    posting.commit();
    return result;
  }
}

std::vector<std::string> nights_skipped_before(Book& book, Date night) {
  Database& database = book.database();
  std::set<Date> settled;
  database.query("SELECT day FROM swap_settlements", {}, [&](const ResultRow& row) { settled.insert(row.date(0)); });
  std::vector<std::string> skipped;
  if (settled.empty()) return skipped;
  const auto instruments = instruments_on(database, night, last_link(database));
  for (Date day = book.settings().start.value_or(*settled.begin()); day < night; day = day + 1) {
    const auto has_days = [&](const Instrument& one) {
      return one.weekdays ? (*one.weekdays)[std::to_underlying(day.weekday())] > 0 : day.weekday() < Weekday::saturday;
    };
    if (!settled.contains(day) && std::ranges::any_of(instruments | std::views::values, has_days))
      skipped.push_back(to_string(day));
  }
  return skipped;
}

/// A doubt stays until the night agrees with its inputs, so each run reports it.
Findings review_doubted_nights(Book& book) {
  Findings differences;
  for (const auto& [night, link] : doubted_nights(book.database())) {
    {
      const Transaction snapshot = book.snapshot();
      const std::optional<NightSettlement> settlement = current_settlement(book.database(), night);
      if (!settlement) continue;
      if (settlement->run && has_changed_since(book.database(), run_numbered(book.database(), *settlement->run))) {
        const Findings found = review_night(book, Accounts(book), night);
        differences += found;
        if (found.count > 0) continue;
      }
    }
    Change change = book.change("swap run");
    change.database().execute("DELETE FROM swap_doubts WHERE day = $1 AND link = $2", {night, link});
    change.commit();
  }
  return differences;
}

}  // namespace

bool has_positions(Database& database) { return last_seq(database, "positions") > 0; }

SwapRun run_swap(Book& book, Date night, const ShareShards& share) {
  refuse_unless_due(book, night);
  std::optional<SwapRun> result = settle(book, night, share);
  if (!result) {
    const Transaction snapshot = book.snapshot();
    result.emplace();
    if (const std::optional<NightSettlement> settlement = current_settlement(book.database(), night)) {
      result->state = settlement->run ? SwapRun::State::settled_before : SwapRun::State::reversed;
      const Accounts accounts(book);
      RunTotals(book, accounts, settlement->run).summarise(*result);
    }
  }
  result->differences = review_doubted_nights(book);
  result->skipped_nights = nights_skipped_before(book, night);
  return *std::move(result);
}

void price_shard(Book& book, std::int64_t run, std::size_t shard) {
  const Run recorded = run_numbered(book.database(), run);
  if (is_priced(book.database(), recorded, shard) || has_changed_since(book.database(), recorded)) return;
  Frozen frozen(book, recorded);
  price_recorded(book, frozen.night, shard);
}

std::int64_t price_again(Book& book, Date night) {
  Change change = book.change("swap run " + to_string(night));
  Run run = plan_run(book.database(), night, false);
  record_run(change, run);
  change.commit();
  Frozen frozen(book, run);
  refuse_if_lacking(night, price_recorded(book, frozen.night));
  return run.number;
}

std::vector<std::string> confirm_night(Book& book, Date night) {
  Lacks lacks;
  {
    const Transaction snapshot = book.snapshot();
    Frozen frozen(book, plan_run(book.database(), night, false));
    lacks = frozen.night.price([](std::size_t, std::span<const Line>) {});
  }
  Change change = book.change("swap confirm " + to_string(night));
  for (const std::string& surprise : lacks.unconfirmed) change.append("swap_confirmations", {night, surprise});
  change.commit();
  return {lacks.unconfirmed.begin(), lacks.unconfirmed.end()};
}

}  // namespace clearday
