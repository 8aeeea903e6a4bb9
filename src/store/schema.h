// The book's tables, and the way from any earlier version of them to this one.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "store/database.h"

namespace clearday {

/// Tables that are only appended to, through a Journal.
inline constexpr auto journal_tables = std::to_array<std::string_view>({"settings",
                                                                        "currencies",
                                                                        "files",
                                                                        "accounts",
                                                                        "account_changes",
                                                                        "day_starts",
                                                                        "entries",
                                                                        "statements",
                                                                        "imports",
                                                                        "instruments",
                                                                        "rates",
                                                                        "fx",
                                                                        "funding",
                                                                        "holidays",
                                                                        "calendars",
                                                                        "swap_groups",
                                                                        "account_groups",
                                                                        "positions",
                                                                        "position_closes",
                                                                        "swap_confirmations",
                                                                        "swap_runs",
                                                                        "swap_shards",
                                                                        "swap_settlements",
                                                                        "users",
                                                                        "corrections",
                                                                        "correction_rows",
                                                                        "correction_events",
                                                                        "specs",
                                                                        "source_files",
                                                                        "file_withdrawals",
                                                                        "runs",
                                                                        "run_days",
                                                                        "break_events",
                                                                        "refunds",
                                                                        "refund_events",
                                                                        "remittances",
                                                                        "topics",
                                                                        "dead_letters",
                                                                        "dead_letter_resolutions"});

/// Each script leads from the version that is its position to the next.
using Migrations = std::span<const std::string_view>;
Migrations migrations();

/// Zero for an empty database. Refuses a book from a newer version.
std::size_t schema_version(Database& database, Migrations known = migrations());

/// Runs those that the database lacks, inside the caller's write transaction.
void migrate(Database& database, Migrations known = migrations());

}  // namespace clearday
