#include <algorithm>
#include <charconv>
#include <ranges>

#include "core/text.h"
#include "ledger/ledger.h"

namespace clearday {
namespace {

/// Postings are written in the order of their key, many at a time, which keeps the database on few pages.
constexpr std::size_t most_pending = 2'000'000;
constexpr std::size_t values_per_insert = 60'000;

constexpr std::array<std::string_view, 6> posting_columns = {"day", "account", "entry", "leg", "time", "amount"};
constexpr std::array<std::string_view, 6> rollup_columns = {"day", "account", "kind", "credits", "debits", "count"};
constexpr std::array<std::string_view, 2> balance_columns = {"account", "balance"};

}  // namespace

bool is_balanced(std::span<const Posting> legs, const Accounts& accounts) {
  return std::ranges::all_of(legs, [&](const Posting& leg) {
    const std::string& currency = accounts[leg.account].currency.code;
    Int128 sum = 0;
    for (const Posting& other : legs)
      sum += accounts[other.account].currency.code == currency ? other.amount.minor_units : 0;
    return sum == 0;
  });
}

std::string encode_legs(std::span<const Posting> legs) {
  std::string text;
  for (const Posting& leg : legs) {
    if (!text.empty()) text += ' ';
    text.append(fmt::format_int(leg.account).c_str())
        .append(":")
        .append(fmt::format_int(leg.amount.minor_units).c_str());
  }
  return text;
}

std::vector<Posting> decode_legs(std::string_view text) {
  std::vector<Posting> legs;
  for (const auto part : std::views::split(text, ' ')) {
    Posting& leg = legs.emplace_back();
    const char* colon = std::from_chars(part.begin(), part.end(), leg.account).ptr;
    if (colon != part.end()) std::from_chars(colon + 1, part.end(), leg.amount.minor_units);
  }
  return legs;
}

Date DayFinder::day_of(AccountNumber account, Instant at) {
  const LocalDays& days = accounts_[account].days;
  auto& [day, bounds] = last_[account];
  if (!bounds.holds(at)) {
    day = days.day_of(at);
    bounds = days.bounds(day);
  }
  return day;
}

LedgerWriter::LedgerWriter(Change& change, const Accounts& accounts)
    : database_(change.database()),
      accounts_(accounts),
      entries_(change, "entries", {"id", "kind", "time", "legs"}),
      days_(accounts),
      balance_changes_(accounts.size()) {}

std::vector<Appended> LedgerWriter::post(std::span<const Entry> entries) {
  std::vector<Value> rows;
  rows.reserve(entries.size() * entries_.width());
  for (const Entry& entry : entries) {
    ensure(is_balanced(entry.legs, accounts_), "an entry's legs add up to zero in each currency");
    add_row(rows, entry.id, entry.kind, entry.time.ns, encode_legs(entry.legs));
  }
  std::vector<Appended> outcomes = entries_.append_once(std::move(rows));

  for (const auto [entry, outcome] : std::views::zip(entries, outcomes)) {
    if (!outcome.is_new) continue;
    const auto kind = static_cast<std::uint16_t>(position_or_add(kinds_, entry.kind));
    std::uint16_t leg_number = 0;
    for (const Posting& leg : entry.legs) {
      pending_.push_back({days_.day_of(leg.account, entry.time), kind, leg_number++, leg.account, outcome.seq,
                          entry.time, leg.amount});
      balance_changes_[leg.account] += leg.amount.minor_units;
    }
  }
  if (pending_.size() >= most_pending) write_pending();
  return outcomes;
}

void LedgerWriter::write_pending() {
  if (pending_.empty()) return;
  std::ranges::sort(pending_, {}, [](const Pending& p) { return std::tuple(p.day, p.account, p.entry, p.leg); });
  for (const auto day :
       pending_ | std::views::chunk_by([](const Pending& a, const Pending& b) { return a.day == b.day; })) {
    write_day(day);
  }
  first_day_ = std::min(first_day_.value_or(pending_.front().day), pending_.front().day);
  pending_.clear();
}

void LedgerWriter::write_day(std::span<const Pending> postings) {
  const std::int64_t day = postings.front().day.days_since_1970;
  std::map<std::pair<AccountNumber, std::size_t>, Turnover> rollups;
  std::vector<Value> rows;
  for (const Pending& posting : postings) {
    add_row(rows, day, posting.account, posting.entry, posting.leg, posting.time.ns, posting.amount.minor_units);
    rollups.try_emplace(rollups.end(), {posting.account, posting.kind})->second += Turnover::of(posting.amount);
    if (rows.size() < values_per_insert && &posting != &postings.back()) continue;
    database_.insert("postings", posting_columns, rows);
    rows.clear();
  }

  // Added here and not in SQL, where a sum that overflows becomes a float.
  database_.query(
      "SELECT account, kind, credits, debits, count FROM rollups WHERE day = $1 AND account BETWEEN $2 AND $3",
      {day, postings.front().account, postings.back().account}, [&](const ResultRow& row) {
        const auto found = rollups.find({row.integer(0), position_or_add(kinds_, row.text(1))});
        if (found != rollups.end()) found->second += {{row.integer(2)}, {row.integer(3)}, row.integer(4)};
      });
  for (const auto& [key, turnover] : rollups) {
    add_row(rows, day, key.first, kinds_[key.second], turnover.credits.minor_units, turnover.debits.minor_units,
            turnover.count);
  }
  database_.insert("rollups", rollup_columns, rows,
                   "ON CONFLICT (day, account, kind) DO UPDATE SET credits = excluded.credits, debits = "
                   "excluded.debits, count = excluded.count");
}

void LedgerWriter::finish() {
  write_pending();
  entries_.finish();

  ByAccount<Money> balance = balances(database_, accounts_);
  std::vector<Value> rows;
  for (const Account& account : accounts_) {
    const Int128 change = std::exchange(balance_changes_[account.number], 0);
    if (change == 0) continue;
    balance[account.number] = Money::from_wide(balance[account.number].minor_units + change);
    add_row(rows, account.number, balance[account.number].minor_units);
  }
  // Every past day's balance must fit too, or its statement could never be issued.
  if (first_day_)
    for_each_rollup(database_, *first_day_, [&](Date, AccountNumber account, const Turnover& turnover) {
      balance[account] += -turnover.net();
    });
  database_.insert("balances", balance_columns, rows, "ON CONFLICT (account) DO UPDATE SET balance = excluded.balance");
}

}  // namespace clearday
