#include "store/journal.h"

#define XXH_INLINE_ALL
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "core/error.h"
#include "core/text.h"
#include "store/schema.h"

namespace clearday {
namespace {

constexpr std::int64_t rows_per_link = 65'536;

void encode(std::string& out, std::int64_t number) {
  for (int shift = 0; shift < 64; shift += 8) out += static_cast<char>(number >> shift);
}

/// Appends the bytes that stand for a row in the chain, and gives its seal. This is a stored format.
/// Nulls at the end are left out, so that a migration can add a column.
std::int64_t encode_row(std::string& out, std::int64_t seq, std::span<const Value> values) {
  const std::size_t start = out.size();
  while (!values.empty() && values.back() == Value{}) values = values.first(values.size() - 1);
  encode(out, seq);
  out += static_cast<char>(values.size());
  for (const Value& value : values) {
    out += static_cast<char>(value.index());
    if (const auto* number = std::get_if<std::int64_t>(&value)) encode(out, *number);
    if (const auto* text = std::get_if<std::string>(&value)) {
      encode(out, static_cast<std::int64_t>(text->size()));
      out += *text;
    }
  }
  return static_cast<std::int64_t>(XXH3_64bits(out.data() + start, out.size() - start));
}

struct Link {
  std::int64_t number = 0;
  std::string table;
  std::int64_t last_seq = 0;
  Instant recorded;
  std::string action;

  std::string hash(const std::string& previous_hash, Digest rows) const {
    std::string bytes;
    encode_row(bytes, number, std::array<Value, 5>{table, last_seq, recorded.ns, action, previous_hash});
    rows.add(bytes);
    return std::move(rows).hex();
  }
};

std::vector<Value> values_of(const ResultRow& row, int first_column) {
  std::vector<Value> values;
  values.reserve(static_cast<std::size_t>(row.size()));
  for (int column = first_column; column < row.size(); ++column) values.push_back(row.value(column));
  return values;
}

/// Checks the rows of one link, which follow `after_seq`, and gives their digest.
Digest verify_rows(Database& database, const Link& link, std::int64_t after_seq, Findings& findings) {
  Digest digest;
  std::string bytes;
  std::int64_t expected = after_seq + 1;
  const auto note_gap_before = [&](std::int64_t seq) {
    if (seq != expected) findings.add("{} row {} was deleted", link.table, expected);
    expected = seq + 1;
  };
  database.query(fmt::format("SELECT * FROM {} WHERE seq > $1 AND seq <= $2 ORDER BY seq", link.table),
                 {after_seq, link.last_seq}, [&](const ResultRow& row) {
                   note_gap_before(row.integer(0));
                   bytes.clear();
                   if (encode_row(bytes, row.integer(0), values_of(row, 2)) != row.integer(1)) {
                     findings.add("{} row {} ({}) was edited", link.table, row.integer(0), excerpt(row.text(2)));
                   }
                   digest.add(bytes);
                 });
  note_gap_before(link.last_seq + 1);
  return digest;
}

}  // namespace

void Change::commit() {
  ensure(unfinished_journals_ == 0, "every appended row is in the chain before it commits");
  transaction_.commit();
}

Journal::Journal(Change& change, std::string_view table, std::initializer_list<std::string_view> columns)
    : change_(change),
      table_(table),
      columns_{"seq", "seal"},
      last_seq_(change.database().integer(fmt::format("SELECT max(seq) FROM {}", table)).value_or(0)),
      last_linked_seq_(last_seq_) {
  ensure(std::ranges::contains(journal_tables, table), "a journal's table is one that verify reads");
  columns_.insert(columns_.end(), columns);
  ++change_.unfinished_journals_;
}

void Journal::append(std::vector<Value> values) {
  std::vector<Value> rows;
  rows.reserve(values.size() / width() * columns_.size());
  std::string bytes;
  for (std::span<Value> rest = values; !rest.empty(); rest = rest.subspan(width())) {
    rows.emplace_back(++last_seq_);
    rows.emplace_back(encode_row(bytes, last_seq_, rest.first(width())));
    std::ranges::move(rest.first(width()), std::back_inserter(rows));
  }
  change_.database().insert(table_, columns_, rows);
  unlinked_rows_.add(bytes);
  if (last_seq_ - last_linked_seq_ >= rows_per_link) add_link();
}

std::vector<Appended> Journal::append_once(std::vector<Value> values) {
  struct Known {
    std::int64_t seq;
    std::vector<Value> stored;
    /// Where it starts among the new values, if it is not stored yet.
    std::size_t offset;
  };
  std::vector<Value> ids;
  for (std::size_t offset = 0; offset < values.size(); offset += width()) ids.push_back(values[offset]);
  boost::unordered_flat_map<std::string, Known> known(ids.size());
  change_.database().query_among(fmt::format("SELECT * FROM {} WHERE id", table_), ids, [&](const ResultRow& row) {
    known.try_emplace(std::string(row.text(2)), row.integer(0), values_of(row, 2), 0U);
  });

  std::vector<Appended> outcomes;
  std::vector<Value> fresh;
  fresh.reserve(values.size());
  for (std::span<Value> rest = values; !rest.empty(); rest = rest.subspan(width())) {
    const std::span<Value> row = rest.first(width());
    const std::int64_t next_seq = last_seq_ + 1 + static_cast<std::int64_t>(fresh.size() / width());
    const auto [entry, is_new] =
        known.try_emplace(std::get<std::string>(row[0]), next_seq, std::vector<Value>{}, fresh.size());
    Appended& outcome = outcomes.emplace_back(entry->second.seq, is_new);
    if (is_new) {
      std::ranges::move(row, std::back_inserter(fresh));
      continue;
    }
    const std::span<const Value> first =
        entry->second.stored.empty() ? std::span(fresh).subspan(entry->second.offset, width()) : entry->second.stored;
    if (const auto [given, stored] = std::ranges::mismatch(row, first); given != row.end()) {
      outcome.conflict = columns_[2 + static_cast<std::size_t>(given - row.begin())];
      outcome.stored = *stored;
    }
  }
  append(std::move(fresh));
  return outcomes;
}

void Journal::finish() {
  if (last_seq_ > last_linked_seq_) add_link();
  --change_.unfinished_journals_;
}

void Journal::add_link() {
  Link link{1, std::string(table_), last_seq_, change_.now_, change_.action_};
  std::string previous_hash;
  change_.database().query("SELECT link, hash FROM chain ORDER BY link DESC LIMIT 1", {}, [&](const ResultRow& row) {
    link.number = row.integer(0) + 1;
    previous_hash = row.text(1);
  });
  change_.database().execute("INSERT INTO chain VALUES ($1, $2, $3, $4, $5, $6)",
                             {link.number, link.table, link.last_seq, link.recorded.ns, link.action,
                              link.hash(previous_hash, std::exchange(unlinked_rows_, {}))});
  last_linked_seq_ = last_seq_;
}

std::string verify_chain(Database& database, Findings& findings) {
  std::map<std::string, std::int64_t, std::less<>> linked_through;
  for (const std::string_view table : journal_tables) linked_through.emplace(table, 0);

  std::string head;
  database.query(
      "SELECT link, table_name, last_seq, recorded, action, hash FROM chain ORDER BY link", {},
      [&](const ResultRow& row) {
        const Link link{
            row.integer(0), std::string(row.text(1)), row.integer(2), {row.integer(3)}, std::string(row.text(4))};
        const std::string previous_hash = std::exchange(head, std::string(row.text(5)));
        const auto table = linked_through.find(link.table);
        if (table == linked_through.end()) {
          findings.add("chain link {} was edited", link.number);
          return;
        }
        const std::uint64_t findings_before = findings.count;
        const std::int64_t after_seq = std::exchange(table->second, link.last_seq);
        if (link.hash(previous_hash, verify_rows(database, link, after_seq, findings)) != head &&
            findings.count == findings_before) {
          findings.add("chain link {} does not match {} rows {} to {}", link.number, link.table, after_seq + 1,
                       link.last_seq);
        }
      });

  for (const auto& [table, last_seq] : linked_through) {
    if (const auto stray =
            database.integer(fmt::format("SELECT min(seq) FROM {} WHERE seq < 1 OR seq > $1", table), {last_seq})) {
      findings.add("{} row {} was added outside the chain", table, *stray);
    }
  }
  return head;
}

}  // namespace clearday
