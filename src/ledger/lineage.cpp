#include "ledger/lineage.h"

#include <ranges>

#include "ledger/ledger.h"

namespace clearday {

std::map<std::int64_t, StoredEntry> last_followers(Database& database, std::span<const std::int64_t> entries) {
  std::map<std::int64_t, StoredEntry> last;
  if (entries.empty() || !database.integer("SELECT max(follows) FROM entries WHERE follows IS NOT NULL")) return last;
  std::vector<Value> keys(entries.begin(), entries.end());
  // From each entry that was reached to those asked for that lead to it. Empty on the first step.
  std::multimap<std::int64_t, std::int64_t> origins;
  while (!keys.empty()) {
    std::multimap<std::int64_t, std::int64_t> reached;
    for_each_entry_with(database, "follows", keys, [&](const StoredEntry& follower) {
      const std::int64_t before = follower.follows.value_or(0);
      if (follower.seq <= before || reached.contains(follower.seq)) return;
      if (origins.empty()) reached.emplace(follower.seq, before);
      for (auto [origin, end] = origins.equal_range(before); origin != end; ++origin)
        reached.emplace(follower.seq, origin->second);
      for (auto [origin, end] = reached.equal_range(follower.seq); origin != end; ++origin)
        last[origin->second] = follower;
    });
    origins = std::move(reached);
    keys.assign_range(origins | std::views::keys);
  }
  return last;
}

StoredEntry last_of_line(Database& database, const StoredEntry& entry) {
  const std::map<std::int64_t, StoredEntry> last = last_followers(database, {&entry.seq, 1});
  return last.empty() ? entry : last.begin()->second;
}

bool same_content(const Entry& a, const Entry& b) {
  return a.kind == b.kind && a.time == b.time && a.reference == b.reference && a.description == b.description &&
         std::ranges::is_permutation(a.legs, b.legs);
}

Entry reversal_of(const StoredEntry& original) {
  Entry reversal{.kind = "reversal",
                 .legs = original.legs,
                 .reference = original.id,
                 .follows = original.seq,
                 .step = original.step + 1};
  for (EntryLeg& leg : reversal.legs) leg.amount = -leg.amount;
  return reversal;
}

Reversal reverse_entry(Book& book, std::string_view id, std::optional<Instant> at, std::string_view reason) {
  Change change = book.change("ledger reverse " + excerpt(id, 200));
  if (!change.provenance().actor.empty())
    throw Error(Code::forbidden,
                "this book has users, so a reversal takes two; use clearday corrections propose reverse");
  const StoredEntry original = entry_named(change.database(), id);
  if (id.starts_with(own_entry_prefix))
    throw Error(Code::bad_usage, "{} is the book's own entry, and is not reversed by hand", excerpt(id));
  if (const std::optional<StoredEntry> earlier = find_entry(change.database(), "follows", original.seq)) {
    if (earlier->description == reason && earlier->time == at.value_or(earlier->time)) return {earlier->id, false};
    throw Error(Code::conflict, "{} was already reversed by {}, with another {}", excerpt(id), excerpt(earlier->id),
                earlier->description == reason ? "time" : "reason");
  }

  Entry reversal = reversal_of(original);
  reversal.id = fmt::format("{}reversal:{}", own_entry_prefix, id);
  reversal.time = at.value_or(std::max(change.now(), original.time));
  reversal.description = reason;
  if (reversal.time < original.time)
    throw Error(Code::bad_usage, "{} is dated {}, and cannot be reversed before that", excerpt(id),
                to_string(original.time));
  const Accounts accounts(book);
  LedgerWriter ledger(change, accounts);
  ledger.post({&reversal, 1});
  ledger.finish();
  change.commit();
  return {reversal.id, true};
}

}  // namespace clearday
