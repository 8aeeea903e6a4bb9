#include "store/journal.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "store/schema.h"

namespace clearday {
namespace {

constexpr std::int64_t rows_per_link = 16'384;
/// Below this, a look at the ids costs less than a savepoint.
constexpr std::size_t least_rows_to_try = 32;

}  // namespace

std::int64_t last_seq(Database& database, std::string_view table) {
  return database.integer(fmt::format("SELECT max(seq) FROM {}", table)).value_or(0);
}

std::int64_t Change::append(std::string_view table, std::initializer_list<Value> row) {
  Journal journal(*this, table);
  const std::int64_t seq = journal.append(row);
  journal.finish();
  return seq;
}

void Change::commit() {
  ensure(unfinished_journals_ == 0, "every appended row is in the chain before it commits");
  if (before_commit_) before_commit_();
  transaction_.commit();
}

Journal::Journal(Change& change, std::string_view table, std::size_t unasked_columns)
    : change_(change),
      table_(change.database().table(table)),
      width_(table_.columns.size() - 2),
      compared_(width_ - unasked_columns),
      last_seq_(last_seq(change.database(), table)),
      last_linked_seq_(last_seq_) {
  ensure(std::ranges::contains(journal_tables, table), "a journal's table is one that verify reads");
  // Numbers that were deleted behind our back must not be given out again.
  const auto linked = change.database().integer("SELECT max(last_seq) FROM chain WHERE table_name = $1", {table});
  if (linked.value_or(0) != last_seq_)
    throw Error(Code::storage, "the last rows of {} are not those of the chain; run clearday verify", table);
  ++change_.unfinished_journals_;
}

std::int64_t Journal::append(Values row) {
  ensure(row.size() == width_, "a row has a value for each column");
  if (waiting_.is_full()) flush();
  waiting_.add(row);
  return last_seq_ + static_cast<std::int64_t>(waiting_.values().size() / width_);
}

void Journal::flush() {
  write(waiting_.values(), false);
  waiting_.clear();
}

bool Journal::write(Values rows, bool may_repeat) {
  ensure(rows.size() % width_ == 0, "a row has a value for each column");
  sealed_.clear();
  bytes_.clear();
  std::int64_t seq = last_seq_;
  for (const Values row : rows | std::views::chunk(width_)) {
    sealed_.emplace_back(++seq);
    sealed_.emplace_back(encode_row(bytes_, seq, row));
    sealed_.append_range(row);
  }
  if (!may_repeat) {
    change_.database().insert(table_.name, sealed_);
  } else if (!change_.database().try_insert(table_.name, sealed_)) {
    return false;
  }
  last_seq_ = seq;
  unlinked_rows_.add(bytes_);
  if (last_seq_ - last_linked_seq_ >= rows_per_link) link();
  return true;
}

// Most batches are all new, and then the unique index is all the looking that they need.
std::vector<Appended> Journal::append_once(Values rows) {
  flush();
  const std::size_t count = rows.size() / width_;
  std::int64_t seq = last_seq_;
  if (!expects_new_ || count < least_rows_to_try || !write(rows, true)) return append_after_looking(rows);
  std::vector<Appended> outcomes(count);
  for (Appended& outcome : outcomes) {
    outcome.seq = ++seq;
    outcome.is_new = true;
  }
  return outcomes;
}

std::vector<Appended> Journal::append_after_looking(Values rows) {
  const auto ids = rows | std::views::stride(width_) | std::ranges::to<std::vector>();
  Rows stored;
  change_.database().query_among(fmt::format("SELECT * FROM {} WHERE id", table_.name), {}, ids,
                                 [&](const ResultRow& row) { stored.add(row.values); });
  boost::unordered_flat_map<std::string_view, std::pair<std::int64_t, Values>> known(ids.size());
  for (const Values row : stored.values() | std::views::chunk(width_ + 2))
    known.try_emplace(row[2].bytes(), row[0].integer(), row.subspan(2));

  std::vector<Appended> outcomes;
  std::vector<Value> fresh;
  for (const Values row : rows | std::views::chunk(width_)) {
    const std::int64_t next_seq = last_seq_ + 1 + static_cast<std::int64_t>(fresh.size() / width_);
    const auto [entry, is_new] = known.try_emplace(row[0].bytes(), next_seq, row);
    Appended& outcome = outcomes.emplace_back(entry->second.first, is_new);
    if (is_new) fresh.append_range(row);
    const Values asked = row.first(compared_);
    if (const auto [given, first] = std::ranges::mismatch(asked, entry->second.second); given != asked.end()) {
      outcome.conflict = table_.columns[2 + static_cast<std::size_t>(given - asked.begin())];
      outcome.stored = first->bytes();
    }
  }
  expects_new_ = fresh.size() == rows.size();
  write(fresh, false);
  return outcomes;
}

void Journal::finish() {
  flush();
  if (last_seq_ > last_linked_seq_) link();
  --change_.unfinished_journals_;
}

void Journal::link() {
  add_link(change_.database(), table_.name, last_seq_, change_.provenance(), std::exchange(unlinked_rows_, {}));
  last_linked_seq_ = last_seq_;
}

}  // namespace clearday
