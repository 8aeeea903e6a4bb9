#include "cli/commands.h"
#include "cli/output.h"
#include "core/time_text.h"
#include "statements/statements.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Date month = parsed_or_refuse(parse_month(given.value("month")), "the month", given.value("month"));
  Book book = given.open_book(Access::write);
  const bool is_new = lock_month(book, month);
  print_result(given.json(), Object().add("month", month_name(month)).add_flag("already_locked", !is_new),
               fmt::format("{} {} and all before it.", is_new ? "Locked" : "Already locked", month_name(month)));
  return Status::done;
}

}  // namespace

Command periods_lock_command() {
  return {"periods lock", "Freeze a month and all before it; what arrives for them is booked in the next", "2026-03",
          Options{{"month", "MONTH", "Like 2026-03", Option::Use::required}} + book_options(), run};
}

}  // namespace clearday::cli
