#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/entry.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  Database& database = book.database();
  const StoredEntry entry = entry_named(database, given.value("id"));
  const Accounts accounts(book);
  const auto id_of = [](const std::optional<StoredEntry>& other) { return other ? other->id : ""; };
  const Provenance provenance = provenance_of(database, "entries", entry.seq);
  Record record(given.json());
  record.add("id", entry.id)
      .add("kind", entry.kind)
      .add("time", to_string(entry.time))
      .add("booked", to_string(entry.booked))
      .add("recorded", to_string(provenance.recorded))
      .add("recorded_by", provenance.action)
      .add("user", provenance.actor)
      .add("reference", entry.reference)
      .add("description", entry.description)
      .add(entry.is_reversal() ? "reverses" : "follows",
           entry.follows ? id_of(find_entry(database, "seq", entry.follows)) : "")
      .add(entry.is_reversal() ? "followed_by" : "reversed_by", id_of(find_entry(database, "follows", entry.seq)));
  List& legs = record.list("legs", {{"account"}, {"amount", ListColumn::Type::amount}, {"currency"}});
  for (const EntryLeg& leg : entry.legs) {
    const Account& account = accounts[leg.account];
    legs.add({account.id, account.currency.format(leg.amount), account.currency.code});
  }
  record.finish();
  return Status::done;
}

}  // namespace

Command ledger_show_command() {
  return {"ledger show", "Show one entry", "t1",
          Options{{"id", "ID", "The entry", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
