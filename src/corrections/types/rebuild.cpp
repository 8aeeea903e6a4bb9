#include <ranges>

#include "corrections/type.h"
#include "swap/positions.h"

namespace clearday {
namespace {

AccountSet wanted(const Plan& plan) {
  const std::optional<std::string> id = plan.correction.parameter("account");
  if (!id) return AccountSet::all_of(plan.accounts);
  AccountSet one(plan.accounts);
  one.add(plan.accounts.named(*id).number);
  return one;
}

void remark_on_balances(Plan& plan) {
  const AccountSet accounts = wanted(plan);
  ByAccount<Int128> computed(plan.accounts.size());
  for_each_entry(plan.database, 1, plan.first_entry - 1, [&](const StoredEntry& entry) {
    for (const EntryLeg& leg : entry.legs) {
      for (const Account* account = &plan.accounts[leg.account]; account != nullptr; account = account->control)
        computed[account->number] += leg.amount.minor_units;
    }
  });
  const ByAccount<Money> stored = balances(plan.database, plan.accounts, accounts);
  const auto differs = [&](AccountNumber number) { return stored[number].minor_units != computed[number]; };
  for (const AccountNumber number : accounts.numbers() | std::views::filter(differs) | std::views::take(20)) {
    const Account& account = plan.accounts[number];
    plan.remark(fmt::format("The balance of {} goes from {} to {}", excerpt(account.id),
                            account.currency.format(stored[number]),
                            account.currency.format(Money::from_wide(computed[number]))));
  }
}

void plan(Plan& plan) {
  // Rebuilding from an edited entry would make the edit count.
  Findings findings;
  verify_chain(plan.database, findings);
  if (findings.count > 0)
    throw Error(Code::stale, "nothing can be rebuilt from a broken chain; restore a backup:{}", findings.describe());
  const std::optional<std::string> account = plan.correction.parameter("account");
  if (plan.correction.parameter("positions")) {
    if (account) throw Error(Code::bad_usage, "give --account or --positions, not both");
    plan.effect("Rebuilds the index of positions from their history");
    return;
  }
  plan.effect(fmt::format("Rebuilds the balance, roll-ups and postings of {} from the entries",
                          account.value_or("every account")));
  remark_on_balances(plan);
}

void apply(Plan& plan, Change& change) {
  if (!plan.correction.parameter("positions")) {
    rebuild_derived(change, plan.accounts, wanted(plan));
    return;
  }
  plan.database.execute("DELETE FROM position_blocks");
  rebuild_position_blocks(plan.database,
                          std::views::iota(std::int64_t{0}, block_of(last_seq(plan.database, "positions")) + 1) |
                              std::ranges::to<std::set>());
}

}  // namespace

CorrectionType rebuild_type() {
  using enum CorrectionParameter::Use;
  return {.name = "rebuild",
          .summary = "Work balances and roll-ups out again from the entries",
          .example = "--account hudson",
          .parameters = {{"account", "ID", "The account (default: all)", parameter::as_text, optional},
                         {"positions", "", "Rebuild the index of positions instead", parameter::as_flag, flag}},
          .plan = plan,
          .apply = apply,
          .instead_of_undo = "it only brought what is derived into line with the entries"};
}

}  // namespace clearday
