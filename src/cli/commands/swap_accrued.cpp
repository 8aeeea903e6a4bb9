#include "cli/commands.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  List list({{"position"}, {"account"}, {"accrued", ListColumn::Type::amount}, {"currency"}},
            List::style_for(given.json()));
  for_each_accrual(book, [&](const Charge& accrual) {
    const Currency& currency = accrual.account.currency;
    list.add({accrual.position, accrual.account.id, currency.format(accrual.amount), currency.code});
  });
  list.finish();
  return Status::done;
}

}  // namespace

Command swap_accrued_command() {
  return {"swap accrued", "List the swap that has accrued on positions and is not posted yet", "--home book",
          book_options(), run};
}

}  // namespace clearday::cli
