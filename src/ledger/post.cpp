#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <future>
#include <limits>
#include <ranges>

#include "ledger/ledger.h"
#include "ledger/lineage.h"

namespace clearday {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

/// Every balance and total that a statement could show must fit, or it could never be issued.
void refuse_past_overflow(Database& database, const Accounts& accounts, const AccountSet& suspects, Date first) {
  ByAccount<Money> balance = balances(database, accounts, suspects);
  std::map<std::pair<AccountNumber, Date>, Turnover> months;
  const std::vector<Date> days = days_with_postings(database, first.first_of_month());
  for (const Date day : days | std::views::reverse) {
    std::map<AccountNumber, Turnover> totals;
    for_each_rollup(database, suspects, day, [&](AccountNumber account, std::string_view, const Turnover& turnover) {
      totals[account] += turnover;
    });
    for (const auto& [account, total] : totals) {
      balance[account] += -total.net();
      months[{account, day.first_of_month()}] += total;
    }
  }
}

}  // namespace

LedgerWriter::LedgerWriter(Change& change, const Accounts& accounts, Floors floors, LedgerScratch* reused)
    : change_(change),
      accounts_(accounts),
      floors_(floors),
      own_scratch_(reused != nullptr ? nullptr : std::make_unique<LedgerScratch>(accounts)),
      scratch_(reused != nullptr ? *reused : *own_scratch_),
      entries_(change, "entries", 1),
      postings_(change.database(), accounts, scratch_.days),
      rules_(change.database(), accounts),
      issued_until_(statements_issued_until(change.database())),
      moved_(accounts) {}

void LedgerWriter::encode(std::span<const Entry> entries, Rows& rows) const {
  rows.clear();
  std::string legs;
  for (const Entry& entry : entries) {
    ensure(!imbalance(entry.legs, accounts_), "an entry's legs add up to zero in each currency");
    encode_legs(entry.legs, legs);
    const Instant booked = rules_.booking_time(entry);
    rows.add({entry.id, entry.kind, entry.time, legs, Value::null_if_empty(entry.reference),
              Value::null_if_empty(entry.description), entry.follows, entry.follows ? Value(entry.step) : Value(),
              booked == entry.time ? Value() : Value(booked)});
  }
}

std::vector<Appended> LedgerWriter::append(std::span<const Entry> entries, const Rows& rows) {
  std::vector<Appended> outcomes = entries_.append_once(rows.values());
  std::vector<std::int64_t> known;
  for (const Appended& outcome : outcomes) {
    if (!outcome.is_new) known.push_back(outcome.seq);
  }
  const std::map<std::int64_t, StoredEntry> followers = last_followers(change_.database(), known);
  if (followers.empty()) return outcomes;
  for (const auto [entry, outcome] : std::views::zip(entries, outcomes)) {
    const auto last = followers.find(outcome.seq);
    if (last == followers.end()) continue;
    // To pass over it would say that it is in effect.
    outcome.conflict = last->second.is_reversal() || !same_content(last->second, entry) ? reversed : "";
  }
  return outcomes;
}

std::vector<Appended> LedgerWriter::post(std::span<const Entry> entries) {
  Rows rows;
  encode(entries, rows);
  std::vector<Appended> outcomes = append(entries, rows);
  derive(entries, outcomes);
  return outcomes;
}

void LedgerWriter::post_new(std::span<const Entry> entries) {
  Rows rows;
  encode(entries, rows);
  derive(entries, entries_.append_new(rows.values()));
}

void LedgerWriter::post_all(const EntrySource& fill,
                            const std::function<void(const Entry&, std::uint32_t, const Appended&)>& take_outcome) {
  struct Stage {
    EntryBatch batch;
    Rows rows;
    std::future<std::vector<Appended>> outcomes;
  };
  std::array<Stage, 2> stages;
  for (std::size_t turn = 0;; turn ^= 1) {
    Stage& next = stages[turn];
    Stage& last = stages[turn ^ 1];
    next.batch.size = 0;
    fill(next.batch);
    encode(next.batch.kept(), next.rows);
    const std::vector<Appended> outcomes = last.outcomes.valid() ? last.outcomes.get() : std::vector<Appended>();
    if (next.batch.size > 0)
      next.outcomes = std::async(std::launch::async, [this, &next] { return append(next.batch.kept(), next.rows); });
    derive(last.batch.kept(), outcomes);
    for (const auto [entry, line, outcome] : std::views::zip(last.batch.kept(), last.batch.lines, outcomes))
      take_outcome(entry, line, outcome);
    if (next.batch.size == 0) return;
  }
}

void LedgerWriter::derive(std::span<const Entry> entries, std::span<const Appended> outcomes) {
  constexpr std::size_t look_ahead = 8;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    for (const EntryLeg& leg : entries[std::min(i + look_ahead, entries.size() - 1)].legs | std::views::take(2)) {
      __builtin_prefetch(&accounts_[leg.account]);
      __builtin_prefetch(&movements_[leg.account]);
      postings_.prefetch(leg.account);
    }
    if (outcomes[i].is_new) derive(entries[i], outcomes[i].seq, rules_.booking_time(entries[i]));
  }
  postings_.flush_if_full();
}

void LedgerWriter::derive(const Entry& entry, std::int64_t seq, Instant booked, const AccountSet* only) {
  booked_later_ += booked == entry.time ? 0U : 1U;
  const std::size_t kind = postings_.number_of_kind(entry.kind);
  for (const EntryLeg& leg : entry.legs) {
    const Account* account = &accounts_[leg.account];
    ensure(!account->is_control, "a control account takes no entries of its own");
    for (; account != nullptr; account = account->control) {
      if (only != nullptr && !only->has(account->number)) continue;
      const Date day = postings_.add(account->number, kind, {seq, booked, leg.amount});
      first_day_ = std::min(first_day_, day);
      if (!moved_.has(account->number)) movements_[account->number] = {};
      moved_.add(account->number);
      Movement& movement = movements_[account->number];
      movement.net += leg.amount.minor_units;
      if (booked <= change_.now()) movement.net_so_far += leg.amount.minor_units;
      movement.volume += std::abs(leg.amount.minor_units);
      movement.latest = std::max(movement.latest, booked);
      if (booked >= issued_until_) continue;
      Date& earliest = late_.try_emplace(account->number, day).first->second;
      earliest = std::min(earliest, day);
    }
  }
}

void LedgerWriter::derive_again(const StoredEntry& entry, const AccountSet& wanted) {
  derive(entry, entry.seq, entry.booked, &wanted);
  postings_.flush_if_full();
}

void LedgerWriter::write_balances() {
  Database& database = change_.database();
  struct Stored {
    Money balance;
    std::int64_t volume = 0;
    Instant latest = Movement().latest;
  };
  boost::unordered_flat_map<AccountNumber, Stored> stored(moved_.numbers().size());
  moved_.query(database, "SELECT account, balance, volume, latest FROM balances WHERE account > 0", {},
               [&](const ResultRow& row) { stored[row.integer(0)] = {row.money(1), row.integer(2), row.instant(3)}; });
  std::vector<AccountNumber> numbers = moved_.numbers();
  std::ranges::sort(numbers);
  std::array<std::vector<Value>, 2> fresh_and_stored;
  AccountSet near_overflow(accounts_);
  AccountSet lowered(accounts_);
  Findings too_low;
  for (const AccountNumber number : numbers) {
    const bool is_stored = stored.contains(number);
    const auto [before, volume_before, latest_before] = stored[number];
    const Instant latest = std::max(latest_before, movements_[number].latest);
    const Int128 after = before.minor_units + movements_[number].net;
    if (after > largest || after < -largest)
      throw Error(Code::overflow, "the balance of {} would pass the {} minor units that the ledger holds",
                  excerpt(accounts_[number].id), largest);
    const Money balance = Money::from_wide(after);
    if (latest > change_.now() && movements_[number].net_so_far < 0 && floors_ == Floors::held &&
        accounts_.terms_at(accounts_[number], change_.now()).floor)
      lowered.add(number);
    const auto volume = static_cast<std::int64_t>(std::min<Int128>(volume_before + movements_[number].volume, largest));
    fresh_and_stored[is_stored ? 1 : 0].append_range(std::array<Value, 4>{number, balance, volume, latest});
    if (volume == largest) near_overflow.add(number);
    rules_.check_floor(accounts_[number], before, balance, floors_, change_.now(), too_low);
  }
  refuse_if_too_low(too_low, floors_);
  database.insert("balances", fresh_and_stored[0]);
  database.upsert("balances", 1, fresh_and_stored[1]);
  // A credit that is dated in the future does not hold a balance up today.
  const Instant soon = change_.now() + nanosecond;
  if (!lowered.empty()) {
    const ByAccount<Money> today = balances(database, accounts_, lowered, {soon});
    for (const AccountNumber number : lowered.numbers())
      rules_.check_floor(accounts_[number], Money::from_wide(today[number].minor_units - movements_[number].net_so_far),
                         today[number], floors_, change_.now(), too_low);
    refuse_if_too_low(too_low, floors_);
  }
  if (!near_overflow.empty()) refuse_past_overflow(database, accounts_, near_overflow, first_day_);
}

// Written under the lock that statements are issued under, so an entry is in a statement or marks it stale.
void LedgerWriter::write_late_accounts() {
  const auto numbers = late_ | std::views::keys | std::ranges::to<std::vector<Value>>();
  change_.database().query_among("SELECT account, day FROM late_accounts WHERE account", {}, numbers,
                                 [&](const ResultRow& row) {
                                   if (row.date(1) <= late_.at(row.integer(0))) late_.erase(row.integer(0));
                                 });
  std::vector<Value> rows;
  for (const auto& [account, day] : late_) rows.append_range(std::array<Value, 2>{account, day});
  change_.database().upsert("late_accounts", 1, rows);
}

void LedgerWriter::finish() {
  entries_.finish();
  if (moved_.empty()) return;
  postings_.flush();
  write_balances();
  write_late_accounts();
  accounts_.day_starts().record(change_);
}

}  // namespace clearday
