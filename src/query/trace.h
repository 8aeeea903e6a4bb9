// One payment across the whole book.
#pragma once

#include "core/listing.h"
#include "store/book.h"

namespace clearday {

struct NamedTable {
  std::string name;
  std::vector<ListColumn> columns;
  std::vector<TextRow> rows;
};

/// Its records, outcomes, breaks, corrections, refunds, entries and statements. Refuses with Code::not_found if it has
/// none.
std::vector<NamedTable> trace(Book& book, const std::string& key);

}  // namespace clearday
