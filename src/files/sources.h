// The book's spec: its sources, legs and rules. Every version is kept.
#pragma once

#include <string>
#include <vector>

#include "ledger/accounts.h"
#include "reconcile/routes.h"
#include "store/book.h"

namespace clearday {

/// Stands for a link of the chain, and means the book as it is now.
inline constexpr std::int64_t latest_link = std::numeric_limits<std::int64_t>::max();

/// Version 0 is that of a new book. Refuses one that the book does not have.
std::string spec_text(Database& database, std::int64_t version);
Spec book_spec(Database& database, std::int64_t link = latest_link);

/// Refuses an unknown name.
std::size_t source_named(const Spec& spec, std::string_view name);
const Leg& leg_named(const Spec& spec, std::string_view name);

/// Those that its `accounts` name. A * at either end stands for any text.
AccountSet accounts_of(const Source& source, const Accounts& accounts);

struct AppliedSpec {
  std::int64_t version = 0;
  bool is_new = false;
  /// Live files that it would read in another way.
  std::uint64_t files_to_reread = 0;
};

AppliedSpec apply_spec(Book& book, const Path& path);

using KeyFields = std::vector<std::string>;

/// What is stored of a source's rows, besides what every record has.
struct RecordShape {
  std::vector<std::string> texts;
  bool settlements = false;
  bool whole_entries = false;
  /// Each has an index.
  std::vector<KeyFields> keys;

  bool covers(const RecordShape& needed) const;
  std::vector<std::size_t> positions_of(const KeyFields& key) const;
};

/// How a source's files are to be read and stored.
struct SourcePlan {
  SourcePlan(const Spec& spec, std::size_t index);

  const Source& source;
  RecordRequest request;
  RecordShape shape;
  /// Changes with the settings that decide its records.
  std::string reading;
};

}  // namespace clearday
