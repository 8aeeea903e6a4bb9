#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/ledger.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const std::optional<Date> locked = locked_through(book.database());
  const Date today = Date::in_utc(book.now());
  const std::vector<Date> days = days_with_postings(book.database(), before_all_days);
  const Date first =
      book.settings().start.value_or(std::min(days.empty() ? today : days.front(), locked.value_or(today)));
  List list({{"month"}, {"state"}}, List::style_for(given.json()));
  for (Date month = first.first_of_month(); month <= today; month = month.first_of_next_month())
    list.add({month_name(month), month <= locked ? "locked" : "open"});
  list.finish();
  return Status::done;
}

}  // namespace

Command periods_list_command() {
  return {"periods list", "List the months, and which are locked", "--home book", book_options(), run};
}

}  // namespace clearday::cli
