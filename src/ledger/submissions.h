// Entries that programs send, a few at a time. Many submissions share one change, and each is posted whole or not at
// all.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ledger/entry_files.h"

namespace clearday {

/// Rows of text, as a file of that kind would have them, and so read by the same rules.
struct Submission {
  /// A transfer has no `account`. A leg has no `from`, `to` or `currency`.
  struct Row {
    std::string_view id, from, to, account, amount, currency, time, kind, reference, description;

    friend bool operator==(const Row&, const Row&) = default;
  };

  EntryFile kind = EntryFile::transfers;
  /// The legs of an entry lie together. A row with no time is dated now, or as its id was before.
  std::vector<Row> rows;

  /// The outcome is one of these three.
  std::uint64_t added = 0;
  std::uint64_t unchanged = 0;
  std::optional<Error> refusal;
};

/// For use in one change after another, while the book's accounts stay as they were and no change is rolled back.
class SubmissionWriter {
 public:
  explicit SubmissionWriter(Book& book) : book_(book), accounts_(book), scratch_(accounts_) {}

  bool is_current() const { return accounts_.is_current(); }

  /// As if one by one, in order. No two have an id in common. An error spoils the change, and may be any one's fault.
  void post(Change& change, std::span<Submission* const> submissions);

 private:
  Book& book_;
  Accounts accounts_;
  LedgerScratch scratch_;
};

}  // namespace clearday
