// Holding what was settled against the ledger, and against what has been imported since.
#include <ranges>

#include "swap/settle.h"

namespace clearday {
namespace {

/// Both are in the order of their keys.
void compare(std::span<const Line> today, const Path& settled_file,
             const std::function<void(const Line&, Money, Money)>& note) {
  auto priced = today.begin();
  if (!settled_file.empty()) {
    LineFile(settled_file).for_each(LineFile::Detail::all, [&](const Line& settled) {
      for (; priced != today.end() && priced->key() < settled.key(); ++priced) note(*priced, {}, priced->price.amount);
      const bool is_there = priced != today.end() && priced->key() == settled.key();
      note(settled, settled.price.amount, is_there ? (priced++)->price.amount : Money{});
    });
  }
  for (; priced != today.end(); ++priced) note(*priced, {}, priced->price.amount);
}

void verify_entries(Book& book, const Accounts& accounts, const NightSettlement& settlement, Findings& findings) {
  const RunTotals totals(book, accounts, settlement.run);
  std::map<std::pair<AccountNumber, Instant>, Money> left;
  for (const RunTotals::Due& due :
       settlement.is_correction ? totals.charged_beyond({book, accounts, settlement.replaced_run}) : totals.postings())
    left[{due.account, due.cutoff}] = due.amount;
  for_each_entry(book.database(), settlement.first_entry, settlement.last_entry, [&](const StoredEntry& entry) {
    for (const EntryLeg& leg : entry.legs) {
      if (!accounts[leg.account].is_house())
        left[{leg.account, settlement.is_correction ? Instant{} : entry.time + nanosecond}] += -leg.amount;
    }
  });
  for (const auto& [key, amount] : left) {
    if (amount != Money{})
      findings.add("swap of {}: what was posted to {} is not the sum of its lines", to_string(settlement.night),
                   excerpt(accounts[key.first].id));
  }
}

}  // namespace

Findings review_night(Book& book, const Accounts& accounts, Date night) {
  Database& database = book.database();
  const std::optional<NightSettlement> settlement = current_settlement(database, night);
  if (!settlement || !settlement->run) return {};
  const std::vector<Shard> shards = shards_of(database, *settlement->run);
  Run today{
      .night = night, .link = last_link(database), .shard_ends = run_numbered(database, *settlement->run).shard_ends};
  const std::int64_t last_settled = today.shard_ends.back();
  today.shard_ends.append_range(plan_run(database, night, false).shard_ends |
                                std::views::filter([&](std::int64_t end) { return end > last_settled; }));

  std::vector<Findings> by_shard(today.shard_ends.size());
  const Lacks lacks = Night(book, accounts, today).price([&](std::size_t shard, std::span<const Line> lines) {
    const bool has_file = shard < shards.size() && !shards[shard].file.empty();
    compare(lines, has_file ? book.files().path(shards[shard].file) : Path(),
            [&](const Line& line, Money charged, Money priced) {
              if (charged == priced) return;
              const Currency& currency = accounts[line.account].currency;
              by_shard[shard].add("swap of {}: position {} was settled at {} {}, and what was imported since gives {}",
                                  to_string(night), excerpt(line.id), currency.format(charged), currency.code,
                                  currency.format(priced));
            });
  });
  Findings differences;
  for (const std::string& missing : lacks.missing)
    differences.add("swap of {}: what was imported since needs {}", to_string(night), missing);
  for (const Findings& found : by_shard) differences += found;
  return differences;
}

std::set<Date> verify_swap(Book& book, const Accounts& accounts, Findings& findings) {
  for (const NightSettlement& settlement : settlements_where(book.database(), "seq > 0", {}))
    verify_entries(book, accounts, settlement, findings);
  std::set<Date> nights;
  for (const Date night : days_in(book.database(), "swap_settlements", before_all_days)) {
    const Findings differences = review_night(book, accounts, night);
    if (differences.count > 0) nights.insert(night);
    findings += differences;
  }
  return nights;
}

}  // namespace clearday
