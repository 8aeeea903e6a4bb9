#include "cli/command.h"
#include "cli/output.h"
#include "ledger/ledger.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const TimeStyle style = given.read_options().time;
  const std::optional<Instant> at =
      given.parsed("--at", [&](std::string_view text) { return parse_instant(text, style); });
  Book book = given.open_book();
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const ByAccount<Money> amounts = balances(book.database(), accounts, at);

  List list({{"account"}, {"currency"}, {"balance", ListColumn::Type::amount}}, List::style_for(given.json()));
  for (const Account* account : accounts.sorted_by_id()) {
    list.add({account->id, account->currency.code, account->currency.format(amounts[account->number])});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command balances_command() {
  return {"balances", "List every account's balance", "--at 2026-03-08T00:00:00Z",
          Options{{"--at", "INSTANT", "Count only the entries dated before this"},
                  {"--zone", "ZONE", "The zone of --at, if it has no offset"}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
