#include "cli/commands.h"
#include "cli/output.h"
#include "statements/statements.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Period period = given.period();
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  std::vector<Statement> statements = (given.has("--all-revisions") ? all_revisions : latest_statements)(
      book.database(), AccountSet::all_of(accounts), period);
  std::ranges::stable_sort(statements, {},
                           [&](const Statement& one) -> std::string_view { return accounts[one.account].id; });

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
  for (const Statement& statement : statements) {
    const Account& account = accounts[statement.account];
    const Currency& currency = account.currency;
    list.add({account.id, to_string(statement.bounds.start), to_string(statement.bounds.end),
              currency.format(statement.opening), currency.format(statement.turnover.credits),
              currency.format(statement.turnover.debits), std::to_string(statement.turnover.count),
              currency.format(statement.closing), std::to_string(statement.revision)});
  }
  list.finish();
  return Status::done;
}

}  // namespace

Command statements_list_command() {
  return {"statements list", "List the latest revision of a period's statements", "--day 2026-03-08",
          Options{{"--all-revisions", "", "List the earlier revisions too", Option::Use::flag}} + period_options(),
          run};
}

}  // namespace clearday::cli
