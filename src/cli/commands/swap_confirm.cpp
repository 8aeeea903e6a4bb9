#include "cli/commands.h"
#include "cli/output.h"
#include "swap/swap.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const std::vector<std::string> confirmed = confirm_night(book, given.date("--day"));
  std::string text = confirmed.empty() ? "Nothing awaits confirmation." : "Confirmed:";
  for (const std::string& surprise : confirmed) text += "\n  " + surprise;
  print_result(given.json(), Object().add("confirmed", confirmed), text);
  return Status::done;
}

}  // namespace

Command swap_confirm_command() {
  return {"swap confirm", "Accept the rates that hold a night for being far from the night before's",
          "--day 2026-03-11", day_options(), run};
}

}  // namespace clearday::cli
