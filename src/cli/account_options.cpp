#include "cli/account_options.h"

namespace clearday::cli {

Options account_filter_options() {
  return {{"--account", "ID", "Only this account"},
          {"--search", "TEXT", "Only those with this in their id, name or owner"}};
}

AccountChoice::AccountChoice(const Invocation& given, const Accounts& accounts, Instant now)
    : given_(given), accounts_(accounts), now_(now) {}

bool AccountChoice::may_see(const Account& account, const Period& days) const {
  if (given_.caller() == nullptr || given_.caller()->user.role != Role::merchant) return true;
  const User& merchant = given_.caller()->user;
  if (merchant.owner.empty()) return account.id == merchant.account;
  const auto was_another = [&](const Account::Later& later) {
    return later.effective > days.first && later.effective < days.end && later.terms.owner != merchant.owner;
  };
  return accounts_.terms_at(account, now_).owner == merchant.owner &&
         account.terms_on(days.first).owner == merchant.owner && std::ranges::none_of(account.later, was_another);
}

AccountChoice::DaysOf AccountChoice::day_at(Instant at) const {
  // Any day will do for terms that never change.
  return [this, at](const Account& account) {
    return Period::day(account.later.empty() ? Date::in_utc(at) : accounts_.day_of(account, at));
  };
}

const Account& AccountChoice::named(std::string_view id) const {
  const Account& account = accounts_.named(id);
  if (!may_see(account, day_at(now_)(account))) Accounts::refuse_unknown(id);
  return account;
}

std::vector<const Account*> AccountChoice::chosen(const DaysOf& days_of) const {
  const std::string part = given_.text("--search").value_or("");
  const Account* only = given_.has("--account") ? &named(given_.value("--account")) : nullptr;
  std::vector<const Account*> found = only != nullptr ? std::vector{only} : accounts_.sorted_by_id();
  std::erase_if(found, [&](const Account* account) {
    const Period days = days_of(*account);
    const Terms& terms = account->terms_on(days.end - 1);
    return !may_see(*account, days) ||
           !(has_part(account->id, part) || has_part(terms.name, part) || has_part(terms.owner, part));
  });
  return found;
}

AccountSet AccountChoice::set_of(std::span<const Account* const> some) const {
  if (some.size() == accounts_.size()) return AccountSet::all_of(accounts_);
  AccountSet set(accounts_);
  for (const Account* account : some) set.add(account->number);
  return set;
}

bool has_part(std::string_view text, std::string_view part) {
  return std::ranges::contains_subrange(text, part, {}, to_lower, to_lower);
}

}  // namespace clearday::cli
