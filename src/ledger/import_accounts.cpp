#include "ledger/ledger.h"
#include "ledger/terms.h"

namespace clearday {
namespace {

struct SubAccount {
  std::uint32_t line;
  std::string id;
  std::string control;
};

std::optional<std::string> why_not_control(Database& database, const Accounts& accounts, const SubAccount& sub,
                                           std::map<const Account*, bool>& has_own_entries) {
  const Account& account = accounts.named(sub.id);
  const Parsed<const Account*> found = accounts.find(sub.control);
  if (!found) return "is not an account; add a row for it";
  const Account& control = **found;
  if (account.control == nullptr) return "is this account or one of its sub-accounts; name another";
  if (control.is_house()) return "is the book's own; name another";
  if (&control.currency != &account.currency)
    return fmt::format("is in {}, and a sub-account must be too", control.currency.code);
  const auto [known, is_new] = has_own_entries.try_emplace(&control);
  // One that has moved has either entries of its own or sub-accounts that have moved.
  if (is_new) {
    known->second = database.integer("SELECT account FROM balances WHERE account = $1", {control.number}) &&
                    !database.integer(
                        "SELECT b.account FROM accounts a JOIN balances b ON b.account = a.seq "
                        "WHERE a.control = $1 LIMIT 1",
                        {control.id});
  }
  if (known->second) return "has entries of its own; open a new account to be the control";
  return std::nullopt;
}

}  // namespace

ImportCounts import_accounts(Book& book, const ImportRequest& request) {
  Import import(book, "accounts", request,
                {{"id", "currency", "timezone"},
                 {"name", "type", "control", "cutoff", "cutoff_ends_day", "owner", "floor"},
                 {"floor"}});
  import.conflict_remedy = "restore the value, or change it from a day on with import account-changes";
  Cells& cells = import.cells();
  const auto [id_column, currency_column, zone_column] = import.columns<3>();
  const std::optional<Column> type_column = import.optional_column("type");
  const std::optional<Column> control_column = import.optional_column("control");
  const TermsReader terms(import);

  std::vector<SubAccount> sub_accounts;
  import.append_each_row("accounts", [&](Row row, Rows& rows) {
    const std::string_view id = import.id(row, id_column);
    if (id.starts_with(house_prefix))
      cells.reject(row, id_column, "starts as the book's own accounts do; choose another");
    const Currency currency = cells.take(row, currency_column, book.currency(cells.raw(row, currency_column)));
    const AccountType type =
        import
            .maybe(row, type_column,
                   [](std::string_view text) { return parse_enum<AccountType>(text, account_type_names); })
            .value_or(AccountType::liability);
    const std::string_view control = import.text(row, control_column);
    if (!control.empty()) sub_accounts.emplace_back(row.line, std::string(id), std::string(control));
    const TermsChange given = terms.read(row, currency);
    if (!given.zone) {
      cells.reject(row, zone_column, "is empty; give an IANA time zone such as Europe/Berlin");
      return;
    }
    const Terms first = given.applied_to({{*given.zone}});
    rows.add({id, currency.code, name_among(type, account_type_names), Value::null_if_empty(control), first.name,
              first.days.zone.name(), first.days.time_of_day().ns, first.cutoff_ends_day,
              Value::null_if_empty(first.owner), first.floor});
  });

  if (!sub_accounts.empty()) {
    const Accounts accounts(book);
    std::map<const Account*, bool> has_own_entries;
    for (const SubAccount& sub : sub_accounts) {
      if (const auto why = why_not_control(book.database(), accounts, sub, has_own_entries))
        import.reject_line(sub.line, fmt::format("control \"{}\" {}", excerpt(sub.control), *why));
    }
  }
  return import.commit();
}

}  // namespace clearday
