#include <ranges>

#include "daily/break_sync.h"
#include "daily/daily.h"
#include "daily/outcomes.h"

namespace clearday {
namespace {

/// The keys of the refunds and the unpairings that have come since `link`.
std::vector<Fingerprint> decided_keys(Database& database, const Basis& basis, std::int64_t link) {
  std::vector<Fingerprint> keys;
  const std::vector<Refund> earlier = read_refunds(database, link);
  for (const auto& [index, refund] : std::views::enumerate(basis.refunds)) {
    if (index < std::ssize(earlier) && earlier[static_cast<std::size_t>(index)].is_undone == refund.is_undone) continue;
    for (const auto& [leg, key] : refund.keys) keys.push_back(fingerprint_of(key));
  }
  for_each_break(database, "id IN (SELECT break FROM break_events WHERE event = 'unpaired' AND seq > $1)",
                 {last_seq_at(database, "break_events", link)},
                 [&](const Break& one) { keys.push_back(fingerprint_of(one.item.key)); });
  return keys;
}

/// Nothing if the rules have changed, so that every row must be matched again.
std::optional<Changes> changes_since(Database& database, const Basis& basis, const RunState& before) {
  if (before.run.rules != basis.run.rules) return std::nullopt;
  Changes changes{.keys = decided_keys(database, basis, before.run.link)};
  for (std::size_t position = 0; position < basis.live.size(); ++position) {
    if (!before.sums.contains(basis.live[position]->id)) changes.added.push_back(position);
  }
  for (const std::int64_t id : before.sums | std::views::keys) {
    if (!basis.files[id].is_live()) changes.removed.push_back(&basis.files[id]);
  }
  return changes;
}

bool is_as_before(const RunState& before, const RunState& after) {
  const auto marks = [](const auto& day) {
    return std::tie(day.first, day.second.file, day.second.waits, day.second.payouts);
  };
  return before.run.rules == after.run.rules && before.sums == after.sums &&
         std::ranges::equal(before.days, after.days, {}, marks, marks);
}

/// A run from scratch needs a day's old items only to tell which breaks have gone, and the breaks can tell that too.
std::vector<Item> do_without_lost_files(Book& book, RunState& before) {
  std::vector<Item> stand_ins;
  for (auto& [day, state] : before.days) {
    if (state.file.empty() || book.files().has(state.file)) continue;
    state.file.clear();
    state.content = 0;
    for_each_break(book.database(), "day = $1 AND is_live = 1", {day},
                   [&](const Break& one) { stand_ins.push_back(one.item); });
  }
  return stand_ins;
}

/// Nothing if a run on another machine came between.
std::optional<RunReport> try_run(Book& book, Scope scope, const Budget& budget, Progress& progress) {
  Database& database = book.database();
  std::optional<Transaction> snapshot(std::in_place, database, Transaction::Mode::snapshot);
  const bool has_changes = has_unreconciled_changes(database);
  RunState before = RunState::read(database);
  Basis basis(book, last_link(database), book.now());
  std::optional<Changes> changes = scope == Scope::everything ? std::nullopt : changes_since(database, basis, before);
  std::vector<Item> stand_ins = changes ? std::vector<Item>() : do_without_lost_files(book, before);
  snapshot.reset();

  Staging staging(book);
  Sorter changed(by_bytes, budget.sorter_bytes, budget.spill_folder);
  const auto keep = [&](std::int64_t identity, std::string_view packed) {
    changed.add(item_rank(identity, ItemAge::fresh), {packed});
  };
  const auto [after, days] =
      work_out({basis, before, std::move(changes), &staging, keep, std::move(stand_ins)}, budget, progress);
  changed.finish();
  if (!has_changes && is_as_before(before, after)) return RunReport{before.run.number, after.run.rows_read};

  staging.upload();
  Change change = book.change("reconcile");
  if (last_seq(database, "runs") != before.run.number) return std::nullopt;
  staging.publish(change);
  RunReport report{record_state(change, before, after), after.run.rows_read};
  sync_breaks(change, changed, days, report);
  change.commit();
  return report;
}

}  // namespace

RunReport bring_up_to_date(Book& book, Scope scope, const Budget& budget, Progress& progress) {
  for (;;) {
    if (const std::optional<RunReport> report = try_run(book, scope, budget, progress)) return *report;
  }
}

bool has_unreconciled_changes(Database& database) {
  const std::int64_t link = last_run(database).link;
  const auto has_grown = [&](std::string_view table) {
    return last_seq(database, table) > last_seq_at(database, table, link);
  };
  return std::ranges::any_of(std::array{"source_files", "file_withdrawals", "specs", "refunds"}, has_grown) ||
         database.integer("SELECT max(seq) FROM break_events WHERE event = 'unpaired'") >
             last_seq_at(database, "break_events", link) ||
         database.integer("SELECT max(seq) FROM refund_events WHERE state = 'undone'") >
             last_seq_at(database, "refund_events", link);
}

KeySet keys_changed_since_last_run(Book& book, const KeySet& keys) {
  Database& database = book.database();
  const std::int64_t link = last_run(database).link;
  if (last_seq(database, "specs") > last_seq_at(database, "specs", link))
    throw Error(Code::stale, "the sources have changed since the last run; run clearday reconcile first");
  const FileList then(database, link);
  const FileList now(database);
  StoredFiles differing;
  for (const StoredFile& file : now.all()) {
    if (file.is_live() != (file.id <= std::ssize(then.all()) && then[file.id].is_live())) differing.push_back(&file);
  }
  KeySet changed;
  for (const FoundRecord& record : find_records(book.files(), differing, keys)) changed.insert_range(record.keys);
  if (!differing.empty() && keys.contains("")) changed.insert("");
  return changed;
}

}  // namespace clearday
