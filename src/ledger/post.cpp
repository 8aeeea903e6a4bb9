#include <algorithm>
#include <future>
#include <limits>
#include <ranges>

#include "ledger/ledger.h"
#include "store/settings.h"

namespace clearday {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

/// Whether `time` is past the start of `day` in every zone and with any cut-off.
bool is_well_into(Instant time, Date day) { return time >= (day + 2).utc_midnight(); }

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

std::optional<Date> locked_through(Database& database) { return read_date_setting(database, "locked_through"); }

void set_locked_through(Change& change, std::optional<Date> day) {
  write_setting(change, "locked_through", day ? to_string(*day) : "");
}

std::string opening_entry_id(const Account& account) {
  return fmt::format("{}opening:{}", own_entry_prefix, account.id);
}

LedgerWriter::LedgerWriter(Change& change, const Accounts& accounts, Floors floors)
    : change_(change),
      accounts_(accounts),
      floors_(floors),
      entries_(change, "entries", 1),
      postings_(change.database(), accounts),
      start_(read_date_setting(change.database(), "start")),
      locked_through_(locked_through(change.database())),
      issued_until_{change.database().integer("SELECT max(ends) FROM statement_periods").value_or(-largest)},
      moved_(accounts),
      movements_(accounts.size()) {}

std::optional<std::string> LedgerWriter::objection(const Account& account, Instant time) {
  if (account.is_control) return "is a control account, which only sums its sub-accounts; name one of them";
  if (!start_ || is_well_into(time, *start_)) return std::nullopt;
  const Instant start = accounts_.start_of(account, *start_);
  if (time >= start) return std::nullopt;
  const auto [known, is_new] = has_opening_.try_emplace(account.number);
  if (is_new) known->second = find_entry(change_.database(), "id", opening_entry_id(account)).has_value();
  if (!known->second) return std::nullopt;
  return fmt::format("has an opening balance that counts all before {}; leave this out, or date it later",
                     to_string(start));
}

Instant LedgerWriter::booking_time(const Entry& entry) const {
  Instant booked = entry.time;
  if (!locked_through_ || is_well_into(booked, *locked_through_ + 1)) return booked;
  for (const EntryLeg& leg : entry.legs) {
    for (const Account* account = &accounts_[leg.account]; account != nullptr; account = account->control)
      booked = std::max(booked, accounts_.start_of(*account, *locked_through_ + 1));
  }
  return booked;
}

void LedgerWriter::encode(std::span<const Entry> entries, Rows& rows) const {
  rows.clear();
  std::string legs;
  for (const Entry& entry : entries) {
    ensure(!imbalance(entry.legs, accounts_), "an entry's legs add up to zero in each currency");
    encode_legs(entry.legs, legs);
    const Instant booked = booking_time(entry);
    rows.add({entry.id, entry.kind, entry.time, legs, Value::null_if_empty(entry.reference),
              Value::null_if_empty(entry.description), entry.reverses, booked == entry.time ? Value() : Value(booked)});
  }
}

std::vector<Appended> LedgerWriter::post(std::span<const Entry> entries) {
  Rows rows;
  encode(entries, rows);
  std::vector<Appended> outcomes = entries_.append_once(rows.values());
  derive(entries, outcomes);
  return outcomes;
}

void LedgerWriter::post_all(const std::function<void(Batch&)>& fill,
                            const std::function<void(const Entry&, std::uint32_t, const Appended&)>& take_outcome) {
  struct Stage {
    Batch batch;
    Rows rows;
    std::future<std::vector<Appended>> outcomes;

    std::span<const Entry> entries() const { return std::span(batch.entries).first(batch.size); }
  };
  std::array<Stage, 2> stages;
  for (std::size_t turn = 0;; turn ^= 1) {
    Stage& next = stages[turn];
    Stage& last = stages[turn ^ 1];
    next.batch.size = 0;
    fill(next.batch);
    encode(next.entries(), next.rows);
    const std::vector<Appended> outcomes = last.outcomes.valid() ? last.outcomes.get() : std::vector<Appended>();
    if (next.batch.size > 0)
      next.outcomes =
          std::async(std::launch::async, [this, &next] { return entries_.append_once(next.rows.values()); });
    derive(last.entries(), outcomes);
    for (const auto [entry, line, outcome] : std::views::zip(last.entries(), last.batch.lines, outcomes))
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
    if (outcomes[i].is_new) derive(entries[i], outcomes[i].seq, booking_time(entries[i]));
  }
  postings_.flush_if_full();
}

void LedgerWriter::derive(const Entry& entry, std::int64_t seq, Instant booked) {
  booked_later_ += booked == entry.time ? 0U : 1U;
  const std::size_t kind = postings_.number_of_kind(entry.kind);
  for (const EntryLeg& leg : entry.legs) {
    const Account* account = &accounts_[leg.account];
    ensure(!account->is_control, "a control account takes no entries of its own");
    for (; account != nullptr; account = account->control) {
      const Date day = postings_.add(account->number, kind, {seq, booked, leg.amount});
      first_day_ = std::min(first_day_, day);
      moved_.add(account->number);
      Movement& movement = movements_[account->number];
      movement.net += leg.amount.minor_units;
      movement.volume += std::abs(leg.amount.minor_units);
      if (booked >= issued_until_) continue;
      Date& earliest = late_.try_emplace(account->number, day).first->second;
      earliest = std::min(earliest, day);
    }
  }
}

void LedgerWriter::write_balances() {
  Database& database = change_.database();
  ByAccount<std::optional<std::pair<Money, std::int64_t>>> stored(accounts_.size());
  moved_.query(database, "SELECT account, balance, volume FROM balances WHERE account > 0", {},
               [&](const ResultRow& row) { stored[row.integer(0)] = {row.money(1), row.integer(2)}; });

  std::vector<AccountNumber> numbers = moved_.numbers();
  std::ranges::sort(numbers);
  std::array<std::vector<Value>, 2> fresh_and_stored;
  AccountSet near_overflow(accounts_);
  Findings too_low;
  for (const AccountNumber number : numbers) {
    const auto [before, volume_before] = stored[number].value_or({});
    const Money balance = Money::from_wide(before.minor_units + movements_[number].net);
    const auto volume = static_cast<std::int64_t>(std::min<Int128>(volume_before + movements_[number].volume, largest));
    fresh_and_stored[stored[number] ? 1 : 0].append_range(std::array<Value, 3>{number, balance, volume});
    if (volume == largest) near_overflow.add(number);
    if (balance >= before || floors_ == Floors::passed) continue;
    const Account& account = accounts_[number];
    const std::optional<Money> floor = accounts_.terms_at(account, change_.now()).floor;
    if (floor && balance < *floor) {
      too_low.add("{} would hold {} {}, below its floor of {}", excerpt(account.id), account.currency.format(balance),
                  account.currency.code, account.currency.format(*floor));
    }
  }
  if (too_low.count > 0)
    throw Error(Code::below_floor, "nothing was posted; add the missing credits, or lower the floor:{}",
                too_low.describe());
  database.insert("balances", fresh_and_stored[0]);
  database.upsert("balances", 1, fresh_and_stored[1]);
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
