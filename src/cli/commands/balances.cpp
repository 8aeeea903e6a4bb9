#include "cli/account_options.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/ledger.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const AsOf as_of{given.instant("--at"), given.instant("--known-at")};
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const Instant now = book.now();
  const Instant last = std::min(as_of.at ? *as_of.at - nanosecond : now, as_of.known_at.value_or(now));
  const AccountChoice choice(given, accounts, now);
  const std::vector<const Account*> chosen = choice.chosen(choice.day_at(last));
  const ByAccount<Money> amounts = balances(book.database(), accounts, choice.set_of(chosen), as_of);

  List list({{"account"}, {"currency"}, {"balance", ListColumn::Type::amount}}, List::style_for(given.json()));
  for (const Account* account : chosen) {
    list.add({account->id, account->currency.code, account->currency.format(amounts[account->number])});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command balances_command() {
  return {"balances", "List every account's balance", "--at 2026-03-08T00:00:00Z",
          account_filter_options() + as_of_options(), run};
}

}  // namespace clearday::cli
