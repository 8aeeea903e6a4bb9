#include "ledger/ledger.h"

namespace clearday {

Entry reversal_of(const StoredEntry& original, std::string id) {
  Entry reversal{.id = std::move(id),
                 .kind = "reversal",
                 .legs = original.legs,
                 .reference = original.id,
                 .reverses = original.seq};
  for (EntryLeg& leg : reversal.legs) leg.amount = -leg.amount;
  return reversal;
}

Reversal reverse_entry(Book& book, std::string_view id, std::optional<Instant> at, std::string_view reason) {
  Change change = book.change("ledger reverse " + excerpt(id, 200));
  const StoredEntry original = entry_named(change.database(), id);
  if (id.starts_with(own_entry_prefix))
    throw Error(Code::bad_usage, "{} is the book's own entry, and is not reversed by hand", excerpt(id));
  if (const std::optional<StoredEntry> earlier = find_entry(change.database(), "reverses", original.seq)) {
    if (earlier->description == reason && earlier->time == at.value_or(earlier->time)) return {earlier->id, false};
    throw Error(Code::conflict, "{} was already reversed by {}, with another {}", excerpt(id), excerpt(earlier->id),
                earlier->description == reason ? "time" : "reason");
  }

  Entry reversal = reversal_of(original, fmt::format("{}reversal:{}", own_entry_prefix, id));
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
