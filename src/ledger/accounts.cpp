#include "ledger/accounts.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

namespace clearday {
namespace {

constexpr std::string_view select_accounts =
    "SELECT seq, id, currency, type, control, name, timezone, cutoff, cutoff_ends_day, owner, floor FROM accounts";

constexpr const char* not_an_account = "is not an account; import it first";
constexpr std::size_t most_house_purposes = 64;

/// Two zones and two cut-offs put the starts of one day less than this many days apart.
constexpr int widest_shift_days = 4;

TermsChange change_of(const ResultRow& row) {
  TermsChange change;
  if (!row.is_null(2)) change.name = row.text(2);
  if (!row.is_null(3)) change.zone = Zone::named(row.text(3));
  if (!row.is_null(4)) change.cutoff = Duration{row.integer(4)};
  if (!row.is_null(5)) change.cutoff_ends_day = row.integer(5) != 0;
  if (!row.is_null(6)) change.owner = row.text(6);
  if (!row.is_null(7)) change.floor.emplace(row.is_null(8) ? std::nullopt : std::optional(row.money(8)));
  return change;
}

template <class T, class Make>
const T& cached(std::map<std::string, T, std::less<>>& known, std::string_view name, Make make) {
  const auto found = known.find(name);
  return found != known.end() ? found->second : known.emplace(name, make()).first->second;
}

}  // namespace

Terms TermsChange::applied_to(Terms terms) const {
  terms.cutoff_ends_day = cutoff_ends_day.value_or(terms.cutoff_ends_day);
  terms.days = LocalDays::cut_at(zone.value_or(terms.days.zone), cutoff.value_or(terms.days.time_of_day()),
                                 terms.cutoff_ends_day);
  terms.name = name.value_or(terms.name);
  terms.owner = owner.value_or(terms.owner);
  terms.floor = floor.value_or(terms.floor);
  return terms;
}

const Terms& Account::terms_on(Date day) const {
  const auto after = std::ranges::upper_bound(later, day, {}, &Later::effective);
  return after == later.begin() ? first_terms : std::prev(after)->terms;
}

struct Accounts::Index : boost::unordered_flat_map<std::string_view, Account*> {};

Accounts::Accounts(Book& book) : book_(book), index_(std::make_unique<Index>()), day_starts_(book.database()) {
  Database& database = book.database();
  const auto count = static_cast<std::size_t>(read_through_[0]);
  index_->reserve(count);
  reserve_in_huge_pages(accounts_, count + (most_house_purposes * book.settings().scales.size()));
  std::vector<std::pair<Account*, std::string>> controlled;
  database.scan(fmt::format("{} ORDER BY seq", select_accounts), {}, [&](const ResultRow& row) {
    Account& account = add(row);
    if (!row.is_null(4)) controlled.emplace_back(&account, row.text(4));
  });
  // `import accounts` refuses a control that is not found, or that leads back to its own account.
  for (const auto& [account, id] : controlled) {
    const auto found = index_->find(id);
    const Account* above = found != index_->end() ? found->second : account;
    while (above != nullptr && above != account) above = above->control;
    if (above != nullptr) continue;
    account->control = found->second;
    found->second->is_control = true;
  }
  database.scan(
      "SELECT account, effective, name, timezone, cutoff, cutoff_ends_day, owner, has_floor, floor FROM "
      "account_changes "
      "ORDER BY seq",
      {}, [&](const ResultRow& row) { take_change(row.integer(0), row.date(1), change_of(row)); });
}

Accounts::~Accounts() = default;

std::array<std::int64_t, 3> Accounts::last_rows() const {
  Database& database = book_.database();
  return {last_seq(database, "accounts"), last_seq(database, "account_changes"), last_seq(database, "day_starts")};
}

Account& Accounts::add(const ResultRow& row) {
  if (row.integer(0) != std::ssize(accounts_) + 1) fail_for_lost(std::ssize(accounts_) + 1);
  ensure(accounts_.size() < accounts_.capacity(), "there is room for each account");
  const Currency& currency = cached(currencies_, row.text(2), [&] {
    return parsed_or_refuse(book_.currency(row.text(2)), "the stored currency", row.text(2), Code::storage);
  });
  const Zone zone = cached(zones_, row.text(6), [&] { return Zone::named(row.text(6)); });
  const auto type = std::ranges::find(account_type_names, row.text(3)) - account_type_names.begin();
  Account& account = accounts_.emplace_back(Account{
      .number = row.integer(0),
      .id = row.string(1),
      .currency = currency,
      .type = static_cast<AccountType>(type % std::ssize(account_type_names)),
      .first_terms = {LocalDays::cut_at(zone, {row.integer(7)}, row.integer(8) != 0), row.string(5), row.string(9),
                      row.is_null(10) ? std::nullopt : std::optional(row.money(10)), row.integer(8) != 0}});
  index_->emplace(account.id, &account);
  return account;
}

void Accounts::take_change(AccountNumber number, Date effective, const TermsChange& change) {
  Account& account = *index_->at((*this)[number].id);
  auto changed = std::ranges::upper_bound(account.later, effective, {}, &Account::Later::effective);
  changed = account.later.insert(changed, {effective, change, account.first_terms});
  for (; changed != account.later.end(); ++changed) {
    changed->terms =
        changed->change.applied_to(changed == account.later.begin() ? account.first_terms : std::prev(changed)->terms);
  }
}

void Accounts::append_change(Journal& changes, const Account& account, Date effective, const TermsChange& change) {
  changes.append({account.number, effective, change.name, change.zone ? Value(change.zone->name()) : Value(),
                  change.cutoff ? Value(change.cutoff->ns) : Value(), change.cutoff_ends_day, change.owner,
                  change.floor ? Value(change.floor->has_value()) : Value(), change.floor});
  take_change(account.number, effective, change);
}

void Accounts::fail_for_lost(AccountNumber number) {
  throw Error(Code::storage, "the book has lost account number {}; run clearday verify", number);
}

Parsed<const Account*> Accounts::find(std::string_view id) const {
  const auto found = index_->find(id);
  if (found == index_->end()) return std::unexpected(not_an_account);
  return found->second;
}

const Account& Accounts::named(std::string_view id) const {
  const Parsed<const Account*> found = find(id);
  if (!found) refuse_unknown(id);
  return **found;
}

void Accounts::refuse_unknown(std::string_view id) {
  throw Error(Code::not_found, "account \"{}\" {}", excerpt(id), not_an_account);
}

std::vector<const Account*> Accounts::sorted_by_id() const {
  std::vector<const Account*> sorted;
  sorted.reserve(accounts_.size());
  for (const Account& account : accounts_) sorted.push_back(&account);
  std::ranges::sort(sorted, {}, &Account::id);
  return sorted;
}

Instant Accounts::start_of(const Account& account, Date day) const {
  const auto next = std::ranges::lower_bound(account.later, day, {}, &Account::Later::effective);
  if (next == account.later.begin()) return day_starts_.at(account.first_terms.days, day);
  const Account::Later& last = *std::prev(next);
  const Instant start = day_starts_.at(last.terms.days, day);
  // After a move far east, a day may be over in the new zone before it began in the old. It is then empty.
  return day < last.effective + widest_shift_days ? std::max(start, start_of(account, last.effective)) : start;
}

Date Accounts::day_of(const Account& account, Instant at) const {
  const LocalDays& days = account.terms_on(Date::in_utc(at)).days;
  Date day = Date::in_utc(at + (days.zone.offset_at(at) - days.cutoff));
  while (start_of(account, day) > at) day = day - 1;
  while (start_of(account, day + 1) <= at) day = day + 1;
  return day;
}

const Terms& Accounts::terms_at(const Account& account, Instant at) const {
  return account.later.empty() ? account.first_terms : account.terms_on(day_of(account, at));
}

std::string house_account_id(std::string_view purpose, const Currency& currency) {
  return fmt::format("{}{}:{}", house_prefix, purpose, currency.code);
}

const Account& Accounts::house(Change* change, std::string_view purpose, AccountType type, const Currency& currency) {
  const std::string id = house_account_id(purpose, currency);
  if (const Parsed<const Account*> found = find(id)) return **found;
  const std::string name = fmt::format("{}{} {}", upper_case(purpose.substr(0, 1)), purpose.substr(1), currency.code);
  const std::array<Value, 11> row = {
      size() + 1, id, currency.code, name_among(type, account_type_names), {}, name, "UTC", 0, 0};
  if (change != nullptr) change->append("accounts", Values(row).subspan(1));
  return add({row});
}

AccountSet AccountSet::all_of(const Accounts& accounts) {
  AccountSet set(accounts);
  for (const Account& account : accounts) set.add(account.number);
  return set;
}

void AccountSet::add(AccountNumber number) {
  if (has(number)) return;
  members_.at(static_cast<std::size_t>(number)) = true;
  numbers_.push_back(number);
}

void AccountSet::query(Database& database, std::string_view sql, Database::Parameters parameters,
                       const RowVisitor& visit) const {
  // A look-up costs about as much as passing over this many rows.
  constexpr std::size_t rows_per_lookup = 5;
  if (numbers_.size() * rows_per_lookup > members_.size() && numbers_.size() > rows_per_lookup) {
    database.scan(sql, parameters, [&](const ResultRow& row) {
      if (has(row.integer(0))) visit(row);
    });
    return;
  }
  std::vector<Value> keys(numbers_.begin(), numbers_.end());
  std::ranges::sort(keys, {}, &Value::integer);
  database.query_among(fmt::format("{} AND account", sql), parameters, keys, visit);
}

}  // namespace clearday
