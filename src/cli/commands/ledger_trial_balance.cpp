#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const AsOf as_of{given.instant("--at"), given.instant("--known-at")};
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const TrialBalance trial = trial_balance(book.database(), accounts, as_of);
  using enum ListColumn::Type;
  List list({{"currency"}, {"type"}, {"account"}, {"debit", amount}, {"credit", amount}},
            List::style_for(given.json()));
  for (const TrialBalance::Line& line : trial.lines) {
    const bool is_total = line.account == nullptr;
    list.add({line.currency->code, is_total ? "total" : name_among(line.account->type, account_type_names),
              is_total ? "" : line.account->id, to_string(line.debit), to_string(line.credit)});
  }
  list.finish();
  if (trial.findings.count > 0)
    print_note("The ledger does not balance; run clearday verify:" + trial.findings.describe());
  return status_for(trial.findings.count > 0);
}

}  // namespace

Command ledger_trial_balance_command() {
  return {"ledger trial-balance", "List debit and credit balances, with totals for each currency",
          "--at 2026-04-01T00:00:00Z", as_of_options(), run};
}

}  // namespace clearday::cli
