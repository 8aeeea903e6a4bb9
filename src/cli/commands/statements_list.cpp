#include <ranges>

#include "cli/account_options.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "statements/statements.h"

namespace clearday::cli {
namespace {

List start_list(const Invocation& given, std::string first_column) {
  using enum ListColumn::Type;
  return {{{std::move(first_column)},
           {"start"},
           {"end"},
           {"opening", amount},
           {"credits", amount},
           {"debits", amount},
           {"count", count},
           {"closing", amount},
           {"revision", count},
           {"currency"}},
          List::style_for(given.json())};
}

void add(List& list, std::string_view first_cell, const Statement& statement, const Currency& currency) {
  list.add({first_cell, to_string(statement.bounds.start), to_string(statement.bounds.end),
            currency.format(statement.opening), currency.format(statement.turnover.credits),
            currency.format(statement.turnover.debits), std::to_string(statement.turnover.count),
            currency.format(statement.closing), std::to_string(statement.revision), currency.code});
}

std::vector<Statement> statements_of(const Invocation& given, Book& book, const AccountSet& accounts,
                                     const Period& period) {
  return (given.has("--all-revisions") ? all_revisions : latest_statements)(book.database(), accounts, period);
}

Status list_period(const Invocation& given) {
  const Period period = given.period();
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const AccountChoice choice(given, accounts, book.now());
  const auto chosen = choice.chosen([&](const Account&) { return period; });
  std::vector<Statement> statements = statements_of(given, book, choice.set_of(chosen), period);
  std::ranges::stable_sort(statements, {},
                           [&](const Statement& one) -> std::string_view { return accounts[one.account].id; });
  List list = start_list(given, "account");
  for (const Statement& one : statements) add(list, accounts[one.account].id, one, accounts[one.account].currency);
  list.finish();
  return Status::done;
}

Status list_history(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  const AccountChoice choice(given, accounts, book.now());
  const Account& account = choice.named(given.value("account"));
  const AccountSet wanted = choice.set_of(std::array{&account});
  List list = start_list(given, "period");
  for (const Period& period : issued_periods(book.database(), before_all_days) | std::views::reverse) {
    if (!choice.may_see(account, period)) continue;
    for (const Statement& one : statements_of(given, book, wanted, period) | std::views::reverse)
      add(list, period.name(), one, account.currency);
  }
  list.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> statements_list_commands() {
  const Options revisions = {{"--all-revisions", "", "List the earlier revisions too", Option::Use::flag}};
  return {
      {"statements list", "List the latest revision of a period's statements", "--day 2026-03-08",
       revisions + account_filter_options() + period_options(), list_period},
      {"statements history", "List an account's statements, the newest first", "hudson",
       Options{{"account", "ID", "The account", Option::Use::required}} + revisions + book_options(), list_history}};
}

}  // namespace clearday::cli
