#include "core/number_text.h"
#include "corrections/type.h"

namespace clearday {
namespace {

Parsed<std::string> as_amount(std::string_view text) {
  return parse_decimal(text).and_then([](const Decimal& amount) -> Parsed<std::string> {
    if (amount.units == 0) return std::unexpected("moves nothing");
    return to_string(normalized(amount));
  });
}

void plan(Plan& plan) {
  const Account& account = plan.accounts.named(plan.value("account"));
  const std::string& text = plan.value("amount");
  const Parsed<Money> amount =
      parse_decimal(text).and_then([&](const Decimal& value) { return account.currency.exactly(value); });
  plan.add(adjustment(plan, account, parsed_or_refuse(amount, "--amount", text)));
}

}  // namespace

Entry adjustment(Plan& plan, const Account& account, Money amount) {
  const Account& house = plan.accounts.house(plan.change, "adjustments", AccountType::expense, account.currency);
  if (&house == &account)
    throw Error(Code::bad_usage, "{} is the other side of every adjustment; name another account", house.id);
  return {.kind = "adjustment", .legs = {{amount, account.number}, {-amount, house.number}}};
}

CorrectionType adjust_type() {
  return {.name = "adjust",
          .summary = "Raise or lower a balance, against the currency's adjustments account",
          .example = "--account hudson --amount 2.50",
          .parameters = parameter::with_posting({{"account", "ID", "The account", parameter::as_text},
                                                 {"amount", "AMOUNT", "Positive raises its balance", as_amount}}),
          .plan = plan};
}

}  // namespace clearday
