#include "ledger/terms.h"

#include <ranges>

#include "ledger/ledger.h"

namespace clearday {
namespace {

class TermsChanger {
 public:
  TermsChanger(Book& book, Change& change)
      : change_(change),
        accounts_(book),
        journal_(change, "account_changes"),
        start_(book.settings().start),
        locked_through_(locked_through(change.database())),
        moved_(accounts_) {}

  const Accounts& accounts() const { return accounts_; }

  /// Whether it is new. A reason continues the sentence `effective "2026-03-08" ...`.
  Parsed<bool> apply(const Account& account, Date effective, const TermsChange& given, bool may_overrule) {
    const auto same_day = std::ranges::equal_range(account.later, effective, {}, &Account::Later::effective);
    if (!same_day.empty()) {
      if (may_overrule ? same_day.back().change == given
                       : std::ranges::contains(same_day, given, &Account::Later::change))
        return false;
      if (!may_overrule)
        return std::unexpected("already has another change of this account; overrule it with accounts change");
    }
    if (effective < start_) return std::unexpected("is before the book's start; give that day or a later one");
    if (effective <= locked_through_) return std::unexpected("is in a locked month; give a later day");
    if (has_statements_from(account, effective))
      return std::unexpected("is not after the account's last statement; give a later day");
    accounts_.append_change(journal_, account, effective, given);
    if (given.zone || given.cutoff || given.cutoff_ends_day) {
      moved_.add(account.number);
      first_moved_ = std::min(first_moved_, effective);
    }
    return true;
  }

  void finish() {
    journal_.finish();
    if (moved_.empty()) return;
    regroup_postings(change_.database(), accounts_, moved_, first_moved_);
    accounts_.day_starts().record(change_);
  }

 private:
  bool has_statements_from(const Account& account, Date day) {
    return change_.database()
        .integer(
            "SELECT day FROM statement_periods p WHERE (day >= $1 OR (day = $2 AND unit = $3)) AND EXISTS "
            "(SELECT 1 FROM statements s WHERE s.day = p.day AND s.unit = p.unit AND s.account = $4) LIMIT 1",
            {day, day.first_of_month(), std::to_underlying(PeriodUnit::month), account.number})
        .has_value();
  }

  Change& change_;
  Accounts accounts_;
  Journal journal_;
  std::optional<Date> start_;
  std::optional<Date> locked_through_;
  AccountSet moved_;
  Date first_moved_ = after_all_days;
};

}  // namespace

TermsChange TermsReader::read(Row row, const Currency& currency) const {
  TermsChange given{.zone = import_.maybe(row, zone_, Zone::find),
                    .cutoff = import_.maybe(row, cutoff_, parse_time_of_day),
                    .cutoff_ends_day = import_.maybe(row, cutoff_ends_day_, parse_yes_no)};
  if (const std::string_view name = import_.text(row, name_); !name.empty()) given.name = name;
  if (const std::string_view owner = import_.text(row, owner_); !owner.empty())
    given.owner = equal_ignoring_case(owner, no_value) ? "" : owner;
  if (!floor_) return given;
  if (equal_ignoring_case(import_.text(row, floor_), no_value)) {
    given.floor.emplace();
  } else if (const std::optional<Decimal> floor = import_.maybe_decimal(row, floor_)) {
    given.floor = import_.cells().take(row, *floor_, currency.exactly(*floor));
  }
  return given;
}

bool change_terms(Book& book, std::string_view account, Date effective,
                  const std::function<TermsChange(const Account&)>& given) {
  Change change = book.change("accounts change " + excerpt(account, 200));
  TermsChanger changer(book, change);
  const Account& changed = changer.accounts().named(account);
  const TermsChange terms = given(changed);
  if (terms == TermsChange{}) throw Error(Code::bad_usage, "name something to change; see --help");
  const bool is_new =
      parsed_or_refuse(changer.apply(changed, effective, terms, true), "--from", to_string(effective), Code::conflict);
  changer.finish();
  change.commit();
  return is_new;
}

ImportCounts import_account_changes(Book& book, const ImportRequest& request) {
  Import import(book, "account-changes", request,
                {{"id", "effective"}, {"name", "timezone", "cutoff", "cutoff_ends_day", "owner", "floor"}, {"floor"}});
  Cells& cells = import.cells();
  const auto [id, effective] = import.columns<2>();
  const TermsReader reader(import);
  TermsChanger changer(book, import.change());
  while (cells.next_block()) {
    for (const Row row : cells.rows()) {
      const Account* account = import.account(row, id, changer.accounts());
      if (account == nullptr) continue;
      const Date day = cells.date(row, effective);
      const TermsChange given = reader.read(row, account->currency);
      if (given == TermsChange{})
        cells.reject(row, id, "has nothing to change; give a name, timezone, cutoff, cutoff_ends_day, owner or floor");
      if (!cells.is_rejected(row))
        import.count({.is_new = cells.take(row, effective, changer.apply(*account, day, given, false))});
    }
  }
  return import.commit([&] { changer.finish(); });
}

void follow_tzdata(Change& change, const Accounts& accounts) {
  Database& database = change.database();
  // The first boundary that neither ends a statement or a locked month nor comes before one that does.
  Date first = locked_through(database).value_or(before_all_days) + 2;
  for (const PeriodUnit unit : {PeriodUnit::day, PeriodUnit::month}) {
    database.query("SELECT day FROM statement_periods WHERE unit = $1 ORDER BY day DESC LIMIT 1",
                   {std::to_underlying(unit)},
                   [&](const ResultRow& row) { first = std::max(first, Period::holding(unit, row.date(0)).end + 1); });
  }
  const auto moved = accounts.day_starts().adopt_tzdata(first, change.now());
  if (moved.empty()) return;

  const auto has_moved = [&](const Terms& terms) {
    return std::ranges::contains(moved | std::views::keys, terms.days);
  };
  AccountSet affected(accounts);
  for (const Account& account : accounts) {
    if (has_moved(account.first_terms) || std::ranges::any_of(account.later, has_moved, &Account::Later::terms))
      affected.add(account.number);
  }
  regroup_postings(database, accounts, affected, std::ranges::min(moved | std::views::values) - 1);
  accounts.day_starts().record(change);
}

}  // namespace clearday
