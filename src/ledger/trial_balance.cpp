#include <ranges>

#include "ledger/reports.h"

namespace clearday {

TrialBalance trial_balance(Database& database, const Accounts& accounts, const AsOf& as_of) {
  const ByAccount<Money> balance = balances(database, accounts, AccountSet::all_of(accounts), as_of);
  TrialBalance result;
  ByAccount<Decimal> below(accounts.size());
  std::vector<const Account*> top;
  for (const Account* account : accounts.sorted_by_id()) {
    if (account->control == nullptr) top.push_back(account);
    if (account->control != nullptr)
      below[account->control->number] += account->currency.decimal(balance[account->number]);
  }
  for (const Account& account : accounts) {
    if (!account.is_control || below[account.number] == account.currency.decimal(balance[account.number])) continue;
    result.findings.add("control account {} holds {}, and its sub-accounts {}", excerpt(account.id),
                        account.currency.format(balance[account.number]), to_string(below[account.number]));
  }

  std::ranges::stable_sort(top, {},
                           [](const Account* account) { return std::tie(account->currency.code, account->type); });
  const auto same_currency = [](const Account* a, const Account* b) { return &a->currency == &b->currency; };
  for (const auto group : top | std::views::chunk_by(same_currency)) {
    const Currency& currency = group.front()->currency;
    TrialBalance::Line total{nullptr, &currency, currency.decimal({}), currency.decimal({})};
    for (const Account* account : group) {
      const Turnover side = Turnover::of(balance[account->number]);
      result.lines.emplace_back(account, &currency, currency.decimal(side.debits), currency.decimal(side.credits));
      total.debit += result.lines.back().debit;
      total.credit += result.lines.back().credit;
    }
    result.lines.push_back(total);
    if (total.debit != total.credit)
      result.findings.add("{} has debits of {} and credits of {}", currency.code, to_string(total.debit),
                          to_string(total.credit));
  }
  return result;
}

}  // namespace clearday
