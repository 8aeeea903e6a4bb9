#include "cli/commands.h"
#include "cli/output.h"
#include "ledger/reports.h"

namespace clearday::cli {
namespace {

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  if (given.json() && !given.has("--out"))
    throw Error(Code::bad_usage, "a journal is not JSON; give --out FILE with --json");
  print_or_save(given, [&](const Sink& write) { export_journal(book.database(), accounts, write); });
  return Status::done;
}

}  // namespace

Command ledger_export_command() {
  return {"ledger export", "Write the whole ledger as a journal for hledger", "--out book.journal",
          Options{{"--out", "FILE", "Where to write it (default: standard output)"}} + book_options(), run};
}

}  // namespace clearday::cli
