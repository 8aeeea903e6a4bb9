#include "cli/account_options.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Date night = given.date("--day");
  Book book = given.open_book(Access::read);
  using enum ListColumn::Type;
  List list({{"position"}, {"account"}, {"days", count}, {"amount", amount}, {"currency"}},
            List::style_for(given.json()));
  const std::string part = given.text("--search").value_or("");
  for_each_charge(book, night, [&](const Charge& charge) {
    if (!has_part(charge.position, part) && !has_part(charge.account.id, part)) return;
    const Currency& currency = charge.account.currency;
    list.add({charge.position, charge.account.id, std::to_string(charge.days), currency.format(charge.amount),
              currency.code});
  });
  list.finish();
  return Status::done;
}

}  // namespace

Command swap_charges_command() {
  return {"swap charges", "List what each position was charged for a night; positive pays the client",
          "--day 2026-03-11",
          Options{{"--search", "TEXT", "Only those with this in the id of their position or account"}} + day_options(),
          run};
}

}  // namespace clearday::cli
