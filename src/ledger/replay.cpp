#include "ledger/replay.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "core/text.h"

namespace clearday {
namespace {

std::uint64_t posting_hash(const std::array<std::int64_t, 4>& entry_leg_time_amount) {
  return XXH3_64bits(entry_leg_time_amount.data(), sizeof entry_leg_time_amount);
}

}  // namespace

Turnover Replay::Day::total() const {
  Turnover sum;
  for (const auto& [kind, turnover] : by_kind) sum += turnover;
  return sum;
}

void Replay::advance_through(std::int64_t entry) {
  if (entry <= last_entry_) return;
  database_.query("SELECT seq, kind, time, legs FROM entries WHERE seq > $1 AND seq <= $2 ORDER BY seq",
                  {std::exchange(last_entry_, entry), entry}, [&](const ResultRow& row) { take_entry(row); });
}

void Replay::take_entry(const ResultRow& row) {
  const std::int64_t seq = row.integer(0);
  const std::size_t kind = position_or_add(kinds_, row.text(1));
  const Instant time{row.integer(2)};
  const std::vector<Posting> legs = decode_legs(row.text(3));
  if (!is_balanced(legs, accounts_)) findings_.add("entries row {} does not balance", seq);
  std::int64_t leg_number = 0;
  for (const Posting& leg : legs) {
    Day& day = history_[leg.account][days_.day_of(leg.account, time)];
    auto found = std::ranges::find(day.by_kind, kind, &std::pair<std::size_t, Turnover>::first);
    if (found == day.by_kind.end()) found = day.by_kind.insert(found, {kind, {}});
    found->second += Turnover::of(leg.amount);
    day.postings_checksum += posting_hash({seq, leg_number++, time.ns, leg.amount.minor_units});
  }
}

Money Replay::balance_before(AccountNumber account, Date day) const {
  Int128 balance = 0;
  for (const auto& [date, earlier] : history_[account]) {
    if (date >= day) break;
    balance += earlier.total().net().minor_units;
  }
  return Money::from_wide(balance);
}

Turnover Replay::turnover(AccountNumber account, Date day) const {
  const auto found = history_[account].find(day);
  return found == history_[account].end() ? Turnover{} : found->second.total();
}

void Replay::verify_balances() {
  const ByAccount<Money> stored = balances(database_, accounts_);
  for (const Account& account : accounts_) {
    const Money computed = balance_before(account.number, {std::numeric_limits<std::int32_t>::max()});
    if (stored[account.number] == computed) continue;
    findings_.add("the balance of {} is stored as {}, and its entries give {}", excerpt(account.id),
                  account.currency.format(stored[account.number]), account.currency.format(computed));
  }
}

// Each stored row is taken off the replayed history, which must leave nothing.
void Replay::verify_derived() {
  advance_through(last_entry(database_));
  verify_balances();

  const auto day_of = [&](const ResultRow& row) -> Day& {
    return history_[row.integer(1)][{static_cast<std::int32_t>(row.integer(0))}];
  };
  database_.query("SELECT day, account, kind, credits, debits, count FROM rollups", {}, [&](const ResultRow& row) {
    const std::pair stored(position_or_add(kinds_, row.text(2)),
                           Turnover{{row.integer(3)}, {row.integer(4)}, row.integer(5)});
    if (Day& day = day_of(row); std::erase(day.by_kind, stored) == 0) day.by_kind.push_back(stored);
  });
  database_.query("SELECT day, account, entry, leg, time, amount FROM postings", {}, [&](const ResultRow& row) {
    day_of(row).postings_checksum -= posting_hash({row.integer(2), row.integer(3), row.integer(4), row.integer(5)});
  });
  for (const Account& account : accounts_) {
    for (const auto& [date, day] : history_[account.number]) {
      if (!day.by_kind.empty())
        findings_.add("the roll-up of {} for {} differs from its entries", excerpt(account.id), to_string(date));
      if (day.postings_checksum != 0)
        findings_.add("the postings of {} for {} differ from its entries", excerpt(account.id), to_string(date));
    }
  }
}

}  // namespace clearday
