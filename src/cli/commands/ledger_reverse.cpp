#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/lineage.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const Reversal reversal =
      reverse_entry(book, given.value("id"), given.instant("--at"), given.text("--reason").value_or(""));
  print_result(given.json(), Object().add("id", reversal.id).add_flag("posted", reversal.is_new),
               fmt::format("{} by {}", reversal.is_new ? "Reversed" : "Already reversed", excerpt(reversal.id, 200)));
  return Status::done;
}

}  // namespace

Command ledger_reverse_command() {
  return {"ledger reverse", "Post the opposite of an entry, linked to it, once", "t1 --reason \"Paid twice\"",
          Options{{"id", "ID", "The entry", Option::Use::required},
                  {"--reason", "TEXT", "The reversal's description"},
                  {"--at", "INSTANT", "The reversal's time (default: now)"}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
