// What has become of an entry. Its reversal follows it, a new version may follow that, and so on in one line.
// No entry is followed twice, so at most one version of it is ever in effect.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "ledger/entry.h"

namespace clearday {

/// For each of these entries that has been followed, the last of its line.
std::map<std::int64_t, StoredEntry> last_followers(Database& database, std::span<const std::int64_t> entries);

/// The last of its line, which may be itself.
StoredEntry last_of_line(Database& database, const StoredEntry& entry);

/// Whether they would have the same effect and read the same.
bool same_content(const Entry& a, const Entry& b);

/// The entry that undoes another. Its id and time are for the caller to give.
Entry reversal_of(const StoredEntry& original);

struct Reversal {
  std::string id;
  bool is_new = false;
};

/// For a book with no users; any other makes it a correction. The same request again gives the first outcome.
Reversal reverse_entry(Book& book, std::string_view id, std::optional<Instant> at, std::string_view reason);

}  // namespace clearday
