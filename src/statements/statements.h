// Start here. Each account's statement for its own local day or month.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ledger/ledger.h"
#include "ledger/replay.h"

namespace clearday {

/// A period's turnover for each kind of entry, in the order of their names.
class KindTotals {
 public:
  using Item = std::pair<std::string, Turnover>;

  void add(std::string_view kind, const Turnover& turnover);
  const std::vector<Item>& items() const { return items_; }
  Turnover total() const;

  /// The stored form.
  std::string encoded() const;
  static KindTotals decoded(std::string_view text);

 private:
  std::vector<Item> items_;
};

struct Statement {
  std::int64_t seq = 0;
  Period period;
  AccountNumber account = 0;
  /// Counts from 1.
  std::int64_t revision = 0;
  Interval bounds;
  Money opening;
  Turnover turnover;
  Money closing;
  /// KindTotals, encoded.
  std::string kinds;
  /// It reflects the entries numbered up to this one.
  std::int64_t last_entry = 0;
};

struct StatementRun {
  /// The first three count statements of the period that was run.
  std::uint64_t issued = 0;
  std::uint64_t revised = 0;
  std::uint64_t unchanged = 0;
  /// Statements of other periods that a late entry had made stale.
  std::uint64_t revised_in_other_periods = 0;
  /// Accounts whose period has not ended, and when the last of them does.
  std::uint64_t waiting = 0;
  Instant waiting_until;

  std::string why_waiting() const;
  std::string describe() const;
};

/// Narrows a run to the accounts whose period ends in `(after, through]`.
struct Ending {
  std::optional<Instant> through;
  std::optional<Instant> after;
};

/// Revises every statement that a late entry has changed. Then issues the period's for each account in which it has
/// ended.
StatementRun run_statements(Book& book, std::optional<Period> period, const Ending& ending = {});

/// Names the statements that entries booked at these times would make stale.
Findings statements_touched(Database& database, const Accounts& accounts,
                            const std::map<AccountNumber, Instant>& earliest);

bool has_stale_statements(Database& database);

/// Locks the month and all before it, once it has ended for every account. False if it was locked already.
bool lock_month(Book& book, Date month);
bool lock_month(Book& book, Change& change, Date month);

/// A book's first month starts when the book does.
Period days_covered(Period period, const BookSettings& settings);

/// In the order of account numbers and then of revisions.
std::vector<Statement> all_revisions(Database& database, const AccountSet& accounts, const Period& period);
std::vector<Statement> latest_statements(Database& database, const AccountSet& accounts, const Period& period);

/// Those that have statements and hold `first` or a later day, in the order of their first days.
std::vector<Period> issued_periods(Database& database, Date first);

/// When the last of its statements ends.
Instant issued_through(Database& database, const Period& period);

/// Holds every revision against the entries that it read, and the latest against all. `replay` has not advanced yet.
void verify_statements(Book& book, const Accounts& accounts, Replay& replay, Findings& findings);

}  // namespace clearday
