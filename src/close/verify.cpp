#include "close/close.h"
#include "core/machine.h"
#include "corrections/corrections.h"
#include "ledger/reports.h"
#include "swap/positions.h"

namespace clearday {
namespace {

void recompute(Book& book, Verification& result) {
  Findings& findings = result.findings;
  Database& database = book.database();
  const Accounts accounts(book);
  for (AccountSet& part : Replay::parts(database, accounts)) {
    Replay replay(database, accounts, std::move(part), findings);
    verify_statements(book, accounts, replay, findings);
    for (const AccountNumber account : replay.verify_derived()) result.damaged_accounts.insert(accounts[account].id);
  }
  for (const std::string_view table : {"balances", "rollups", "postings"}) {
    if (const auto stray = database.integer(
            fmt::format("SELECT min(account) FROM {} WHERE account < 1 OR account > $1", table), {accounts.size()}))
      findings.add("{} has a row for account number {}, which the book does not have", table, *stray);
  }
  findings += trial_balance(database, accounts).findings;
  const std::uint64_t before = findings.count;
  verify_position_blocks(database, findings);
  result.has_damaged_positions = findings.count > before;
  if (!result.has_damaged_positions) result.nights_to_resettle = verify_swap(book, accounts, findings);
  verify_reconciliation(book, usual_budget(book), findings);
}

}  // namespace

Verification verify(Book& book, std::optional<std::string_view> earlier_head) {
  Book second = book.reopened(Access::read);
  const Transaction snapshot = book.snapshot();
  Verification result{.entries = last_entry(book.database()), .chain_head = chain_head(book.database())};
  Findings in_chain;
  if (earlier_head && !chain_has(book.database(), *earlier_head))
    in_chain.add("the chain has no link {}, so it was rewritten or cut short since", excerpt(*earlier_head, 64));

  // The chain is checked beside the rest. Its own snapshot is later, so it holds all that the first does.
  std::exception_ptr failure;
  run_workers(2, [&](unsigned worker, const std::stop_token&) {
    if (worker == 0) {
      const Transaction later = second.snapshot();
      verify_chain(second.database(), in_chain);
      second.verify_files(in_chain);
      return;
    }
    try {
      recompute(book, result);
    } catch (const std::exception& error) {
      failure = std::current_exception();
      result.findings.add("nothing further could be checked: {}", error.what());
    }
  });
  // An edited row may hold anything. The finding that names it matters more than the failure that it causes.
  if (failure && in_chain.count + result.findings.count == 1) std::rethrow_exception(failure);
  if (in_chain.count == 0) return result;
  return {in_chain += result.findings, result.entries, result.chain_head};
}

void record_verification(Book& book, const Verification& verification) {
  Change change = book.change("verify");
  change.database().execute("INSERT INTO verifications SELECT coalesce(max(number), 0) + 1, $1, $2 FROM verifications",
                            {change.now(), verification.findings.count});
  change.commit();
}

std::vector<std::string> propose_fixes(Book& book, const Verification& verification) {
  constexpr std::size_t most_single_rebuilds = 20;
  std::vector<Request> requests;
  if (verification.damaged_accounts.size() > most_single_rebuilds) {
    requests.push_back(
        {.type = "rebuild", .reason = "verify found balances or roll-ups that differ from their entries"});
  } else {
    for (const std::string& account : verification.damaged_accounts)
      requests.push_back({.type = "rebuild",
                          .parameters = {{"account", account}},
                          .reason = "verify found a balance or roll-up that differs from its entries"});
  }
  if (verification.has_damaged_positions)
    requests.push_back({.type = "rebuild",
                        .parameters = {{"positions", "yes"}},
                        .reason = "verify found an index of positions that differs from their history"});
  for (const Date night : verification.nights_to_resettle)
    requests.push_back({.type = "resettle",
                        .parameters = {{"day", to_string(night)}},
                        .reason = "verify found that later input changes this night's swap"});

  std::vector<std::string> ids;
  for (Request& request : requests) {
    if (std::optional<std::string> id = propose_once(book, std::move(request))) ids.push_back(*std::move(id));
  }
  return ids;
}

}  // namespace clearday
