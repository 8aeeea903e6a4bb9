// A row of `postings` packs many, as three variable-length numbers each: the entry's number and the booked time, both
// as differences from the posting before, and the amount. An entry's postings to one account share a row.
#include "ledger/postings.h"

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <ranges>

#include "core/packed.h"

namespace clearday {
namespace {

constexpr std::size_t most_pending = 4'000'000;
/// PostgreSQL compresses and moves longer values, and SQLite gives them pages of their own.
constexpr std::size_t most_packed_bytes = 1800;

constexpr int kind_bits = 10;
constexpr int account_bits = 34;

std::uint64_t key_of(Date day, AccountNumber account, std::size_t kind) {
  const auto days = static_cast<std::uint64_t>(day.days_since_1970 - before_all_days.days_since_1970);
  return (((days << account_bits) | static_cast<std::uint64_t>(account)) << kind_bits) | kind;
}
Date day_in(std::uint64_t key) { return before_all_days + static_cast<int>(key >> (account_bits + kind_bits)); }
AccountNumber account_in(std::uint64_t key) {
  return static_cast<AccountNumber>((key >> kind_bits) % (1ULL << account_bits));
}
std::size_t kind_in(std::uint64_t key) { return key % (1U << kind_bits); }

}  // namespace

Date DayFinder::day_of(AccountNumber account, Instant at) {
  auto& [day, bounds] = last_[account];
  if (!bounds.holds(at)) {
    day = accounts_.day_of(accounts_[account], at);
    bounds = accounts_.bounds(accounts_[account], Period::day(day));
  }
  return day;
}

std::size_t PostingWriter::number_of_kind(std::string_view kind) {
  const std::size_t number = position_or_add(kinds_, kind);
  if (number >= most_kinds) {
    throw Error(Code::over_limit, "there are more than {} kinds of entry; put what varies in reference or description",
                grouped(most_kinds));
  }
  return number;
}

Date PostingWriter::add(AccountNumber account, std::size_t kind, const Posting& posting) {
  const Date day = days_.day_of(account, posting.booked);
  pending_.emplace_back(key_of(day, account, kind), posting);
  return day;
}

void PostingWriter::flush_if_full() {
  if (pending_.size() >= most_pending) flush();
}

void PostingWriter::flush() {
  boost::sort::pdqsort_branchless(pending_.begin(), pending_.end(), [](const Pending& a, const Pending& b) {
    return (Int128{a.key} << 63) + a.posting.entry < (Int128{b.key} << 63) + b.posting.entry;
  });
  const auto same_day = [](const Pending& a, const Pending& b) { return day_in(a.key) == day_in(b.key); };
  for (const auto day : pending_ | std::views::chunk_by(same_day)) write_day(day);
  pending_.clear();
}

void PostingWriter::write_day(std::span<const Pending> postings) {
  const Date day = day_in(postings.front().key);
  std::vector<std::pair<std::uint64_t, Turnover>> totals;
  AccountSet accounts(accounts_);
  Rows rows;
  std::string packed;
  const auto same_key = [](const Pending& a, const Pending& b) { return a.key == b.key; };
  for (std::span<const Pending> rest : postings | std::views::chunk_by(same_key)) {
    auto& [key, total] = totals.emplace_back(rest.front().key, Turnover{});
    accounts.add(account_in(key));
    while (!rest.empty()) {
      const std::int64_t first_entry = rest.front().posting.entry;
      Posting before{first_entry};
      for (packed.clear(); !rest.empty(); rest = rest.subspan(1)) {
        const Posting& posting = rest.front().posting;
        if (packed.size() >= most_packed_bytes && posting.entry != before.entry) break;
        pack(packed, posting.entry, before.entry);
        pack(packed, posting.booked.ns, before.booked.ns);
        pack(packed, posting.amount.minor_units);
        total += Turnover::of(posting.amount);
        before = posting;
      }
      rows.add({day, account_in(key), kinds_[kind_in(key)], first_entry, {packed, Value::Type::blob}});
      database_.insert_if_full("postings", rows);
    }
  }
  database_.insert("postings", rows.values());

  // Added here and not in SQL, where a sum that overflows becomes a float.
  std::vector<bool> is_stored(totals.size());
  for_each_rollup(database_, accounts, day, [&](AccountNumber account, std::string_view kind, const Turnover& stored) {
    const auto known = std::ranges::find(kinds_, kind);
    const std::uint64_t key = key_of(day, account, static_cast<std::size_t>(known - kinds_.begin()));
    const auto found = std::ranges::lower_bound(totals, key, {}, &std::pair<std::uint64_t, Turnover>::first);
    if (known == kinds_.end() || found == totals.end() || found->first != key) return;
    found->second += stored;
    is_stored[static_cast<std::size_t>(found - totals.begin())] = true;
  });
  std::array<std::vector<Value>, 2> fresh_and_stored;
  for (const auto [entry, stored] : std::views::zip(totals, is_stored)) {
    const auto& [key, total] = entry;
    fresh_and_stored[stored ? 1 : 0].append_range(
        std::array<Value, 6>{day, account_in(key), kinds_[kind_in(key)], total.credits, total.debits, total.count});
  }
  database_.insert("rollups", fresh_and_stored[0]);
  database_.upsert("rollups", 3, fresh_and_stored[1]);
}

void for_each_posting(Database& database, const AccountSet& accounts, Date day, const PostingVisitor& visit) {
  accounts.query(database, "SELECT account, kind, first_entry, packed FROM postings WHERE day = $1", {day},
                 [&](const ResultRow& row) {
                   Posting posting{row.integer(2)};
                   for (std::string_view rest = row.text(3); !rest.empty();) {
                     posting.entry = unpack(rest, posting.entry);
                     posting.booked.ns = unpack(rest, posting.booked.ns);
                     posting.amount = {unpack(rest)};
                     visit(row.integer(0), row.text(1), posting);
                   }
                 });
}

void for_each_rollup(Database& database, const AccountSet& accounts, Date day, const RollupVisitor& visit) {
  accounts.query(
      database, "SELECT account, kind, credits, debits, count FROM rollups WHERE day = $1", {day},
      [&](const ResultRow& row) { visit(row.integer(0), row.text(1), {row.money(2), row.money(3), row.integer(4)}); });
}

std::vector<Date> days_in(Database& database, std::string_view table, Date first, Date end) {
  const std::string sql = fmt::format("SELECT min(day) FROM {} WHERE day >= $1 AND day < $2", table);
  std::vector<Date> days;
  while (const auto next = database.integer(sql, {first, end})) {
    days.push_back({static_cast<std::int32_t>(*next)});
    first = days.back() + 1;
  }
  return days;
}

void regroup_postings(Database& database, const Accounts& accounts, const AccountSet& changed, Date first) {
  DayFinder days(accounts);
  PostingWriter writer(database, accounts, days);
  const std::vector<Value> keys(changed.numbers().begin(), changed.numbers().end());
  for (const Date day : days_with_postings(database, first)) {
    for_each_posting(database, changed, day, [&](AccountNumber account, std::string_view kind, const Posting& posting) {
      writer.add(account, writer.number_of_kind(kind), posting);
    });
    database.query_among("DELETE FROM postings WHERE day = $1 AND account", {day}, keys, {});
    database.query_among("DELETE FROM rollups WHERE day = $1 AND account", {day}, keys, {});
    writer.flush_if_full();
  }
  writer.flush();
}

}  // namespace clearday
