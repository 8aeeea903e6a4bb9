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

std::int64_t Change::append(std::string_view table, Values row) {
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
      found_seq_(last_seq_),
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
  } else if (!change_.database().try_append(table_.name, sealed_)) {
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
  if (!expects_new_ || count < least_rows_to_try || !write(rows, true))
    return append_after_looking(rows, Versions::one);
  return all_new(count);
}

std::vector<Appended> Journal::append_new(Values rows) {
  flush();
  write(rows, false);
  return all_new(rows.size() / width_);
}

std::vector<Appended> Journal::all_new(std::size_t count) const {
  std::vector<Appended> outcomes(count);
  std::int64_t seq = last_seq_ - std::ssize(outcomes);
  for (Appended& outcome : outcomes) {
    outcome.seq = ++seq;
    outcome.is_new = true;
  }
  return outcomes;
}

std::vector<Appended> Journal::append_versions(Values rows, bool overrules) {
  flush();
  return append_after_looking(rows, overrules ? Versions::any : Versions::filled_in);
}

std::vector<Appended> Journal::append_after_looking(Values rows, Versions versions) {
  const auto ids = rows | std::views::stride(width_) | std::ranges::to<std::vector>();
  Rows stored;
  change_.database().query_among(fmt::format("SELECT * FROM {} WHERE id", table_.name), {}, ids,
                                 [&](const ResultRow& row) { stored.add(row.values); });
  boost::unordered_flat_map<std::string_view, std::pair<std::int64_t, Values>> known(ids.size());
  for (const Values row : stored.values() | std::views::chunk(width_ + 2)) {
    auto& latest = known[row[2].bytes()];
    if (latest.first < row[0].integer()) latest = {row[0].integer(), row.subspan(2)};
  }

  std::vector<Appended> outcomes;
  std::vector<Value> fresh;
  for (const Values row : rows | std::views::chunk(width_)) {
    auto& [seq, before] = known[row[0].bytes()];
    Appended& outcome = outcomes.emplace_back(seq, seq == 0);
    // Two rows of one change that differ would make the result depend on their order.
    const Versions allowed = seq > found_seq_ ? Versions::one : versions;
    for (std::size_t column = 0; seq != 0 && column < compared_ && outcome.conflict.empty(); ++column) {
      if (row[column] == before[column]) continue;
      outcome.is_new = allowed == Versions::any || (allowed == Versions::filled_in && before[column].is_null());
      if (outcome.is_new) continue;
      outcome.conflict = table_.columns[2 + column];
      outcome.stored = before[column].type() == Value::Type::integer ? std::to_string(before[column].integer())
                                                                     : std::string(before[column].bytes());
    }
    if (!outcome.is_new) continue;
    fresh.append_range(row);
    outcome.seq = seq = last_seq_ + static_cast<std::int64_t>(fresh.size() / width_);
    before = row;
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
