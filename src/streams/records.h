// A topic's records wait in the database, and each reconciliation first stores them as parts of their days. So a
// source has a few files a day, however its messages trickle in.
#pragma once

#include "store/book.h"

namespace clearday {

bool has_waiting_records(Database& database);

/// Applies updates and deletions by making new versions of the parts that have their rows. A day that is complete
/// gets its last part.
void store_waiting_records(Book& book);

}  // namespace clearday
