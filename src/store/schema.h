// The book's tables.
#pragma once

#include <array>
#include <string_view>

#include "store/database.h"

namespace clearday {

/// Tables that are only appended to, through a Journal. All others can be recomputed from them.
inline constexpr std::array<std::string_view, 12> journal_tables = {
    "settings",    "currencies", "accounts", "entries",   "statements",      "files",
    "instruments", "rates",      "fx",       "positions", "position_events", "swap_nights"};

/// Runs the migrations that the database lacks, inside the caller's write transaction.
void migrate(Database& database);

/// Refuses a book from a newer version.
bool needs_migration(Database& database);

}  // namespace clearday
