#include "store/chain.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

#include "store/schema.h"

namespace clearday {
namespace {

static_assert(std::endian::native == std::endian::little, "the chain's bytes are little-endian");

template <class Integer>
char* put(char* out, Integer number) {
  std::memcpy(out, &number, sizeof number);
  return out + sizeof number;
}

/// `link` is a row of the chain table without its hash.
std::string hash_of(Values link, std::string_view previous_hash, Digest rows) {
  std::string bytes(previous_hash);
  encode_row(bytes, link[0].integer(), link.subspan(1));
  rows.add(bytes);
  return std::move(rows).hex();
}

/// Checks the rows of one link, and gives their digest.
Digest verify_rows(Database& database, std::string_view table, std::int64_t after_seq, std::int64_t last_seq,
                   Findings& findings) {
  std::string bytes;
  std::int64_t expected = after_seq + 1;
  const auto note_gap_before = [&](std::int64_t seq) {
    if (seq != expected) findings.add("{} row {} was deleted", table, expected);
    expected = seq + 1;
  };
  database.query(fmt::format("SELECT * FROM {} WHERE seq > $1 AND seq <= $2 ORDER BY seq", table),
                 {after_seq, last_seq}, [&](const ResultRow& row) {
                   note_gap_before(row.integer(0));
                   if (encode_row(bytes, row.integer(0), row.values.subspan(2)) == row.integer(1)) return;
                   findings.add("{} row {}{} was edited", table, row.integer(0),
                                row.text(2).empty() ? "" : fmt::format(" ({})", excerpt(row.text(2))));
                 });
  note_gap_before(last_seq + 1);
  Digest digest;
  digest.add(bytes);
  return digest;
}

}  // namespace

std::int64_t encode_row(std::string& out, std::int64_t seq, Values values) {
  // Nulls at the end are left out, so that a migration can add a column.
  while (!values.empty() && values.back().is_null()) values = values.first(values.size() - 1);
  const std::size_t start = out.size();
  std::size_t most = start + 9;
  for (const Value& value : values) most += 9 + value.bytes().size();
  out.resize_and_overwrite(most, [&](char* bytes, std::size_t) {
    char* end = put(put(bytes + start, seq), static_cast<std::uint8_t>(values.size()));
    for (const Value& value : values) {
      end = put(end, value.type());
      if (value.type() == Value::Type::integer) end = put(end, value.integer());
      if (value.has_bytes())
        end = std::ranges::copy(value.bytes(), put(end, static_cast<std::uint32_t>(value.bytes().size()))).out;
    }
    return static_cast<std::size_t>(end - bytes);
  });
  return static_cast<std::int64_t>(XXH3_64bits(out.data() + start, out.size() - start));
}

void add_link(Database& database, std::string_view table, std::int64_t last_seq, const Provenance& provenance,
              Digest rows) {
  std::int64_t number = 1;
  std::string previous_hash;
  database.query("SELECT link, hash FROM chain ORDER BY link DESC LIMIT 1", {}, [&](const ResultRow& row) {
    number = row.integer(0) + 1;
    previous_hash = row.text(1);
  });
  std::array<Value, 7> link = {number, table, last_seq, provenance.recorded, provenance.action, provenance.actor};
  const std::string hash = hash_of(Values(link).first(6), previous_hash, std::move(rows));
  link.back() = hash;
  database.insert("chain", link);
}

std::string chain_head(Database& database) {
  std::string head;
  database.query("SELECT hash FROM chain ORDER BY link DESC LIMIT 1", {},
                 [&](const ResultRow& row) { head = row.text(0); });
  return head;
}

bool chain_has(Database& database, std::string_view hash) {
  return database.integer("SELECT link FROM chain WHERE hash = $1", {hash}).has_value();
}

std::int64_t last_seq_at(Database& database, std::string_view table, std::int64_t link) {
  return database
      .integer("SELECT last_seq FROM chain WHERE table_name = $1 AND link + 0 <= $2 ORDER BY last_seq DESC LIMIT 1",
               {table, link})
      .value_or(0);
}

Provenance provenance_of(Database& database, std::string_view table, std::int64_t seq) {
  Provenance result;
  database.query(
      "SELECT recorded, action, actor FROM chain WHERE table_name = $1 AND last_seq >= $2 ORDER BY last_seq LIMIT 1",
      {table, seq}, [&](const ResultRow& row) { result = {row.instant(0), row.string(1), row.string(2)}; });
  return result;
}

void verify_chain(Database& database, Findings& findings) {
  std::map<std::string, std::int64_t, std::less<>> linked_through;
  for (const std::string_view table : journal_tables) linked_through.emplace(table, 0);

  std::string head;
  database.scan("SELECT * FROM chain ORDER BY link", {}, [&](const ResultRow& link) {
    const std::string previous_hash = std::exchange(head, link.string(6));
    const auto table = linked_through.find(link.text(1));
    if (table == linked_through.end()) {
      findings.add("chain link {} was edited", link.integer(0));
      return;
    }
    const std::uint64_t findings_before = findings.count;
    const std::int64_t after_seq = std::exchange(table->second, link.integer(2));
    Digest rows = verify_rows(database, table->first, after_seq, table->second, findings);
    if (hash_of(link.values.first(6), previous_hash, std::move(rows)) != head && findings.count == findings_before) {
      findings.add("chain link {} does not match {} rows {} to {}", link.integer(0), table->first, after_seq + 1,
                   table->second);
    }
  });

  for (const auto& [table, last_seq] : linked_through) {
    for (const std::string_view outside : {"seq < 1 AND seq < $1", "seq > $1"}) {
      if (const auto stray =
              database.integer(fmt::format("SELECT min(seq) FROM {} WHERE {}", table, outside), {last_seq}))
        findings.add("{} row {} was added outside the chain", table, *stray);
    }
  }
}

}  // namespace clearday
