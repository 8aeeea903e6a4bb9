#include "close/close.h"
#include "core/machine.h"
#include "ledger/reports.h"

namespace clearday {
namespace {

void recompute(Book& book, Findings& findings) {
  Database& database = book.database();
  const Accounts accounts(book);
  for (AccountSet& part : Replay::parts(database, accounts)) {
    Replay replay(database, accounts, std::move(part), findings);
    verify_statements(book, accounts, replay, findings);
    replay.verify_derived();
  }
  findings += trial_balance(database, accounts).findings;
  verify_swap(book, accounts, findings);
}

}  // namespace

Verification verify(Book& book, std::optional<std::string_view> earlier_head) {
  Book second = book.reopened(Access::read);
  const Transaction snapshot = book.snapshot();
  Verification result{.entries = last_entry(book.database()), .chain_head = chain_head(book.database())};
  if (earlier_head && !chain_has(book.database(), *earlier_head))
    result.findings.add("the chain has no link {}, so it was rewritten or cut short since", excerpt(*earlier_head, 64));

  // The chain is checked beside the rest. Its own snapshot is later, so it holds all that the first does.
  Findings recomputed;
  std::exception_ptr failure;
  run_workers(2, [&](unsigned worker, const std::stop_token&) {
    if (worker == 0) {
      const Transaction later = second.snapshot();
      verify_chain(second.database(), result.findings);
      second.verify_files(result.findings);
      return;
    }
    try {
      recompute(book, recomputed);
    } catch (const std::exception& error) {
      failure = std::current_exception();
      recomputed.add("nothing further could be checked: {}", error.what());
    }
  });
  result.findings += recomputed;
  // An edited row may hold anything. The finding that names it matters more than the failure that it causes.
  if (failure && result.findings.count == 1) std::rethrow_exception(failure);
  return result;
}

}  // namespace clearday
