// Each account's statement for its own local day.
#pragma once

#include <cstdint>
#include <optional>

#include "ledger/ledger.h"
#include "ledger/replay.h"

namespace clearday {

struct Statement {
  Date day;
  AccountNumber account = 0;
  /// Counts from 1.
  std::int64_t revision = 0;
  Interval period;
  Money opening;
  Turnover turnover;
  Money closing;
  /// It reflects the entries numbered up to this one.
  std::int64_t last_entry = 0;
};

struct StatementRun {
  /// The first three count statements of the day that was run.
  std::uint64_t issued = 0;
  std::uint64_t revised = 0;
  std::uint64_t unchanged = 0;
  /// Statements of other days that a late entry had made stale.
  std::uint64_t revised_on_other_days = 0;
  /// Accounts whose day has not ended, and when the last of them does.
  std::uint64_t waiting = 0;
  Instant waiting_until;

  std::string why_waiting() const;
};

/// Issues the day's statement for every account whose day has ended, and revises every statement that has changed.
StatementRun run_statements(Book& book, Date day);

/// The latest revision for each account that has one.
ByAccount<std::optional<Statement>> latest_statements(Database& database, const Accounts& accounts, Date day);

/// Holds every revision against the entries that it read. `replay` has not advanced yet.
void verify_statements(Database& database, const Accounts& accounts, Replay& replay, Findings& findings);

}  // namespace clearday
