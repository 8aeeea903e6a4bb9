#include "ledger/entry.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <charconv>
#include <ranges>

namespace clearday {
namespace {

constexpr std::string_view select_entries =
    "SELECT seq, id, kind, time, legs, reference, description, follows, step, booked FROM entries";

RowVisitor reading_into(StoredEntry& entry, const EntryVisitor& visit) {
  return [&](const ResultRow& row) {
    entry.seq = row.integer(0);
    entry.id = row.text(1);
    entry.kind = row.text(2);
    entry.time = row.instant(3);
    decode_legs(row.text(4), entry.legs);
    entry.reference = row.text(5);
    entry.description = row.text(6);
    entry.follows = row.is_null(7) ? std::nullopt : std::optional(row.integer(7));
    entry.step = row.integer(8);
    entry.booked = row.is_null(9) ? entry.time : row.instant(9);
    visit(entry);
  };
}

}  // namespace

std::optional<std::pair<const Currency*, Decimal>> imbalance(std::span<const EntryLeg> legs, const Accounts& accounts) {
  using Sum = std::pair<const Currency*, Int128>;
  boost::container::small_vector<Sum, 4> sums;
  for (const EntryLeg& leg : legs) {
    const Currency* currency = &accounts[leg.account].currency;
    const auto found = std::ranges::find(sums, currency, &Sum::first);
    (found != sums.end() ? *found : sums.emplace_back(currency, 0)).second += leg.amount.minor_units;
  }
  for (const auto& [currency, sum] : sums) {
    if (sum != 0) return std::pair(currency, Decimal{sum, currency->scale});
  }
  return std::nullopt;
}

void encode_legs(std::span<const EntryLeg> legs, std::string& text) {
  boost::container::small_vector<EntryLeg, 4> sorted(legs.begin(), legs.end());
  std::ranges::sort(sorted);
  constexpr std::size_t most_leg_bytes = 42;
  text.resize_and_overwrite(legs.size() * most_leg_bytes, [&](char* start, std::size_t size) {
    char* end = start;
    for (const EntryLeg& leg : sorted) {
      if (end != start) *end++ = ' ';
      end = std::to_chars(end, start + size, leg.account).ptr;
      *end++ = ':';
      end = std::to_chars(end, start + size, leg.amount.minor_units).ptr;
    }
    return static_cast<std::size_t>(end - start);
  });
}

void decode_legs(std::string_view text, std::vector<EntryLeg>& legs) {
  legs.clear();
  for (const auto part : std::views::split(text, ' ')) {
    EntryLeg& leg = legs.emplace_back();
    const char* colon = std::from_chars(part.begin(), part.end(), leg.account).ptr;
    if (colon != part.end()) std::from_chars(colon + 1, part.end(), leg.amount.minor_units);
  }
}

void for_each_entry(Database& database, std::int64_t first, std::int64_t last, const EntryVisitor& visit) {
  StoredEntry entry;
  database.scan(fmt::format("{} WHERE seq >= $1 AND seq <= $2 ORDER BY seq", select_entries), {first, last},
                reading_into(entry, visit));
}

void for_each_entry_with(Database& database, std::string_view column, Values keys, const EntryVisitor& visit) {
  StoredEntry entry;
  database.query_among(fmt::format("{} WHERE {}", select_entries, column), {}, keys, reading_into(entry, visit));
}

std::optional<StoredEntry> find_entry(Database& database, std::string_view column, Value key) {
  std::optional<StoredEntry> found;
  for_each_entry_with(database, column, {&key, 1}, [&](const StoredEntry& entry) { found = entry; });
  return found;
}

StoredEntry entry_named(Database& database, std::string_view id) {
  std::optional<StoredEntry> found = is_utf8(id) ? find_entry(database, "id", id) : std::nullopt;
  if (!found) throw Error(Code::not_found, "the book has no entry \"{}\"", excerpt(id));
  return *std::move(found);
}

}  // namespace clearday
