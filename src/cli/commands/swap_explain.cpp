#include "cli/commands.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  const Date night = given.date("--day");
  Book book = given.open_book(Access::read);
  Record record(given.json());
  for (const auto& [name, value] : explain_charge(book, given.value("position"), night)) record.add(name, value);
  record.finish();
  return Status::done;
}

}  // namespace

Command swap_explain_command() {
  return {"swap explain", "Show the formula of one position's swap, with its numbers", "p1 --day 2026-03-11",
          Options{{"position", "ID", "The position", Option::Use::required}} + day_options(), run};
}

}  // namespace clearday::cli
