// The hash chain over all that is appended. This is a stored format.
//
// A link hashes the link before it and a run of rows of one table, so the last link vouches for all.
// A row's seal is a plain checksum: it only says which row of a broken link was edited.
#pragma once

#include <cstdint>
#include <string>

#include "store/database.h"
#include "store/digest.h"
#include "store/findings.h"

namespace clearday {

/// Appends the bytes that stand for a row in the chain, and gives its seal.
std::int64_t encode_row(std::string& out, std::int64_t seq, Values values);

/// Who made a change, when, and by which command.
struct Provenance {
  Instant recorded;
  std::string action;
  /// Empty in a book that has no users.
  std::string actor;
};

/// Links the rows of `table` that follow its last link, up to `last_seq`.
void add_link(Database& database, std::string_view table, std::int64_t last_seq, const Provenance& provenance,
              Digest rows);

/// Empty before the first link.
std::string chain_head(Database& database);
bool chain_has(Database& database, std::string_view hash);

inline std::int64_t last_link(Database& database) {
  return database.integer("SELECT max(link) FROM chain").value_or(0);
}

/// The last row that the table had at that link.
std::int64_t last_seq_at(Database& database, std::string_view table, std::int64_t link);

/// That of the link which holds the row.
Provenance provenance_of(Database& database, std::string_view table, std::int64_t seq);

/// Recomputes every seal and link.
void verify_chain(Database& database, Findings& findings);

}  // namespace clearday
