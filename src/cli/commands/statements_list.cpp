#include "cli/command.h"
#include "cli/output.h"
#include "statements/statements.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book();
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const auto statements = latest_statements(book.database(), accounts, given.date("--day"));

  using enum ListColumn::Type;
  List list({{"account"},
             {"start"},
             {"end"},
             {"opening", amount},
             {"credits", amount},
             {"debits", amount},
             {"count", count},
             {"closing", amount},
             {"revision", count}},
            List::style_for(given.json()));
  for (const Account* account : accounts.sorted_by_id()) {
    const std::optional<Statement>& statement = statements[account->number];
    if (!statement) continue;
    const Currency& currency = account->currency;
    list.add({account->id, to_string(statement->period.start), to_string(statement->period.end),
              currency.format(statement->opening), currency.format(statement->turnover.credits),
              currency.format(statement->turnover.debits), std::to_string(statement->turnover.count),
              currency.format(statement->closing), std::to_string(statement->revision)});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command statements_list_command() {
  return {"statements list", "List the latest revision of a day's statements", "--day 2026-03-08", day_options(), run};
}

}  // namespace clearday::cli
