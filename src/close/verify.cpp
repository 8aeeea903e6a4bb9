#include "close/close.h"

namespace clearday {

Verification verify(Book& book) {
  const Transaction snapshot = book.snapshot();
  Database& database = book.database();
  Verification result{.entries = last_entry(database)};
  result.chain_head = verify_chain(database, result.findings);
  book.verify_files(result.findings);
  try {
    const Accounts accounts(book);
    Replay replay(database, accounts, result.findings);
    verify_statements(database, accounts, replay, result.findings);
    replay.verify_derived();
    verify_swap(book, accounts, result.findings);
  } catch (const std::exception& error) {
    // An edited row may hold anything. The finding that names it matters more than the failure that it causes.
    if (result.findings.count == 0) throw;
    result.findings.add("nothing further could be checked: {}", error.what());
  }
  return result;
}

}  // namespace clearday
