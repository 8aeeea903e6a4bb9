#include "cli/account_options.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/accounts.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const Instant now = book.now();
  List list({{"id"},
             {"name"},
             {"currency"},
             {"type"},
             {"control"},
             {"timezone"},
             {"cutoff"},
             {"cutoff_ends_day"},
             {"owner"},
             {"floor", ListColumn::Type::amount}},
            List::style_for(given.json()));
  const AccountChoice choice(given, accounts, now);
  AccountChoice::DaysOf day_of = choice.day_at(now);
  if (given.has("--day")) day_of = [day = Period::day(given.date("--day"))](const Account&) { return day; };
  const bool is_merchant = given.caller() != nullptr && given.caller()->user.role == Role::merchant;
  for (const Account* account : choice.chosen(day_of)) {
    const Terms& terms = account->terms_on(day_of(*account).first);
    list.add({account->id, terms.name, account->currency.code, name_among(account->type, account_type_names),
              account->control != nullptr && !is_merchant ? account->control->id : "", terms.days.zone.name(),
              terms.days.cutoff_text(), terms.cutoff_ends_day ? "yes" : "no", terms.owner,
              terms.floor ? account->currency.format(*terms.floor) : ""});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command accounts_list_command() {
  return {"accounts list", "List the accounts and their terms", "--day 2026-04-01",
          Options{{"--day", "DATE", "Show the terms of this day (default: today)"}} + account_filter_options() +
              book_options(),
          run};
}

}  // namespace clearday::cli
