// Start here. The double-entry ledger: the one way to post, and the balances that follow.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/entry.h"
#include "ledger/postings.h"
#include "ledger/rules.h"
#include "store/book.h"

namespace clearday {

/// Entries, each with the line of the file that it came from. Its vectors are used again, to spare allocations.
struct EntryBatch {
  std::size_t size = 0;
  std::vector<Entry> entries;
  std::vector<std::uint32_t> lines;

  /// The place of the next entry, which counts once it is kept.
  Entry& next() { return size < entries.size() ? entries[size] : entries.emplace_back(); }
  void keep(std::uint32_t line) {
    lines.resize(size++);
    lines.push_back(line);
  }
  bool is_full() const { return size >= 32'768; }
  std::span<const Entry> kept() const { return std::span(entries).first(size); }
};

/// Fills an empty batch, and leaves it empty when there are no more.
using EntrySource = std::function<void(EntryBatch&)>;

/// What a writer keeps for each account. To use one again spares a small change the cost of making it.
struct LedgerScratch {
  /// Wide, so that only the net effect can overflow, whatever the order of the entries.
  struct Movement {
    Int128 net = 0;
    Int128 volume = 0;
    /// Of the entries that are not booked in the future.
    Int128 net_so_far = 0;
    Instant latest{std::numeric_limits<std::int64_t>::min()};
  };

  explicit LedgerScratch(const Accounts& accounts) : movements(accounts.size()), days(accounts) {}

  ByAccount<Movement> movements;
  DayFinder days;
};

/// Appends entries, and keeps all that is derived from them in step, in one Change.
class LedgerWriter {
 public:
  LedgerWriter(Change& change, const Accounts& accounts, Floors floors = Floors::held, LedgerScratch* reused = nullptr);

  PostingRules& rules() { return rules_; }

  /// An id that the book has is not posted again. Its outcome names the first field that differs, or `reversed`.
  std::vector<Appended> post(std::span<const Entry> entries);
  static constexpr std::string_view reversed = "reversed";
  /// The same for entries whose ids the caller has just looked for, and not found.
  void post_new(std::span<const Entry> entries);

  /// `post` for all that the source gives. One batch is stored while the next is filled.
  void post_all(const EntrySource& fill,
                const std::function<void(const Entry&, std::uint32_t line, const Appended&)>& take_outcome);

  /// For an entry that the book has, and accounts whose derived rows were deleted.
  void derive_again(const StoredEntry& entry, const AccountSet& wanted);

  std::uint64_t booked_later() const { return booked_later_; }

  /// Must come before the commit. Refuses if the net effect of all the entries takes a balance below its floor.
  void finish();

 private:
  using Movement = LedgerScratch::Movement;

  std::vector<Appended> append(std::span<const Entry> entries, const Rows& rows);
  void encode(std::span<const Entry> entries, Rows& rows) const;
  void derive(std::span<const Entry> entries, std::span<const Appended> outcomes);
  void derive(const Entry& entry, std::int64_t seq, Instant booked, const AccountSet* only = nullptr);
  void write_balances();
  void write_late_accounts();

  Change& change_;
  const Accounts& accounts_;
  Floors floors_;
  std::unique_ptr<LedgerScratch> own_scratch_;
  LedgerScratch& scratch_;
  Journal entries_;
  PostingWriter postings_;
  PostingRules rules_;

  Instant issued_until_;

  AccountSet moved_;
  ByAccount<Movement>& movements_ = scratch_.movements;
  Date first_day_ = after_all_days;
  std::map<AccountNumber, Date> late_;
  std::uint64_t booked_later_ = 0;
};

/// Works the accounts' balances, roll-ups and postings out again from all the entries.
void rebuild_derived(Change& change, const Accounts& accounts, const AccountSet& wanted);

struct AsOf {
  /// Only entries booked before this.
  std::optional<Instant> at;
  /// Only entries that were recorded by then.
  std::optional<Instant> known_at;
};

/// These work from the present or from the first day, whichever is nearer.
ByAccount<Money> balances(Database& database, const Accounts& accounts, const AccountSet& wanted,
                          const AsOf& as_of = {});
ByAccount<Money> balances_before(Database& database, const Accounts& accounts, const AccountSet& wanted, Date day);

}  // namespace clearday
