// The rows of the statements table.
#pragma once

#include "statements/statements.h"

namespace clearday {

inline constexpr std::string_view select_statements =
    "SELECT account, seq, unit, day, revision, starts, ends, opening, credits, debits, count, closing, kinds, "
    "last_entry FROM statements";

Statement statement_of(const ResultRow& row);

/// For each account whose statements may be stale, the first day that a late entry has touched.
std::map<AccountNumber, Date> late_accounts(Database& database);

}  // namespace clearday
