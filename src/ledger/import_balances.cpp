// Opening balances: one entry for each account against the house, dated before any account's first day.
#include <ranges>

#include "ledger/import.h"
#include "ledger/ledger.h"

namespace clearday {
namespace {

struct Opening {
  std::uint32_t line;
  const Account* account;
  Money balance;

  std::string cell() const { return fmt::format("balance \"{}\"", account->currency.format(balance)); }
};

std::vector<Opening> read_openings(Import& import, const Accounts& accounts) {
  Cells& cells = import.cells();
  const auto [account_column, balance_column] = import.columns<2>();
  const std::optional<Column> currency_column = import.optional_column("currency");
  std::vector<Opening> openings;
  while (cells.next_block()) {
    for (const Row row : cells.rows()) {
      const Account* account = import.account(row, account_column, accounts);
      if (account == nullptr) continue;
      if (account->is_house()) cells.reject(row, account_column, "is the book's own; leave it out");
      import.check_currency(row, currency_column, *account);
      openings.emplace_back(
          row.line, account,
          cells.take(row, balance_column, account->currency.exactly(cells.decimal(row, balance_column))));
    }
  }
  import.refuse_if_bad();
  return openings;
}

}  // namespace

ImportCounts import_balances(Book& book, const ImportRequest& request) {
  const std::optional<Date> start = book.settings().start;
  if (!start) throw Error(Code::bad_usage, "opening balances need a first day; make the book with init --start DATE");
  Import import(book, "balances", request, {{"account", "balance"}, {"currency"}, {"balance"}});
  Accounts accounts(book);
  const std::vector<Opening> openings = read_openings(import, accounts);

  // A control account's row is only checked.
  std::vector<Entry> entries;
  std::vector<const Opening*> posted;
  for (const Opening& opening : openings) {
    if (opening.account->is_control) continue;
    const Account& house = accounts.house(&import.change(), "opening", AccountType::equity, opening.account->currency);
    entries.push_back({opening_entry_id(*opening.account),
                       "opening",
                       (*start - 2).utc_midnight(),
                       {{opening.balance, opening.account->number}, {-opening.balance, house.number}}});
    posted.push_back(&opening);
  }
  LedgerWriter ledger(import.change(), accounts);
  for (const auto [opening, outcome] : std::views::zip(posted, ledger.post(entries))) {
    if (import.count(outcome)) continue;
    import.reject_line(
        opening->line,
        opening->cell() +
            " differs from the opening that was already given; restore it, and post the difference as an entry");
  }
  import.refuse_if_bad();
  if (ledger.booked_later() > 0) throw Error(Code::locked, "a month is locked, so the openings can no longer change");
  ledger.finish();

  const ByAccount<Money> result = balances_before(book.database(), accounts, AccountSet::all_of(accounts), *start);
  for (const Opening& opening : openings) {
    const Account& account = *opening.account;
    if (result[account.number] == opening.balance) continue;
    import.reject_line(
        opening.line,
        account.is_control
            ? fmt::format("{} is not the {} of its sub-accounts; correct one of them", opening.cell(),
                          account.currency.format(result[account.number]))
            : fmt::format(
                  "{} would come on top of entries before the start, which add up to {}; leave this account out",
                  opening.cell(), account.currency.format(result[account.number] - opening.balance)));
  }
  return import.commit();
}

}  // namespace clearday
