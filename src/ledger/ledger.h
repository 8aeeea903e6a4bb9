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
#include "store/book.h"

namespace clearday {

enum class Floors : std::uint8_t {
  held,
  /// For charges that are owed whatever the balance, such as swap.
  passed,
};

/// Appends entries, and keeps all that is derived from them in step, in one Change.
class LedgerWriter {
 public:
  LedgerWriter(Change& change, const Accounts& accounts, Floors floors = Floors::held);

  /// Why the account cannot take a leg at that time, if it cannot. It continues the sentence `account "a" ...`.
  std::optional<std::string> objection(const Account& account, Instant time);

  /// An id that the book has is not posted again. Its outcome names the first field that differs.
  /// An entry whose time is in a locked period is booked at the first instant that is open for all its accounts.
  std::vector<Appended> post(std::span<const Entry> entries);

  /// Entries, each with the line of the file that it came from. Its vectors are used again, to spare allocations.
  struct Batch {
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
  };

  /// `post` for all that `fill` gives, until it leaves a batch empty. One batch is stored while the next is filled.
  void post_all(const std::function<void(Batch&)>& fill,
                const std::function<void(const Entry&, std::uint32_t line, const Appended&)>& take_outcome);

  std::uint64_t booked_later() const { return booked_later_; }

  /// Must come before the commit. Refuses if the net effect of all the entries takes a balance below its floor.
  void finish();

 private:
  /// Wide, so that only the net effect can overflow, whatever the order of the entries.
  struct Movement {
    Int128 net = 0;
    Int128 volume = 0;
  };

  Instant booking_time(const Entry& entry) const;
  void encode(std::span<const Entry> entries, Rows& rows) const;
  void derive(std::span<const Entry> entries, std::span<const Appended> outcomes);
  void derive(const Entry& entry, std::int64_t seq, Instant booked);
  void write_balances();
  void write_late_accounts();

  Change& change_;
  const Accounts& accounts_;
  Floors floors_;
  Journal entries_;
  PostingWriter postings_;
  std::optional<Date> start_;
  std::optional<Date> locked_through_;
  /// The end of the last statement that was issued.
  Instant issued_until_;
  std::map<AccountNumber, bool> has_opening_;
  AccountSet moved_;
  ByAccount<Movement> movements_;
  Date first_day_ = after_all_days;
  std::map<AccountNumber, Date> late_;
  std::uint64_t booked_later_ = 0;
};

/// The entry that undoes another. Its time and the rest are for the caller to give.
Entry reversal_of(const StoredEntry& original, std::string id);

struct Reversal {
  std::string id;
  bool is_new = false;
};

/// An entry is reversed at most once. The same request again gives the first outcome.
Reversal reverse_entry(Book& book, std::string_view id, std::optional<Instant> at, std::string_view reason);

std::string opening_entry_id(const Account& account);

/// The last day of the last month that is locked.
std::optional<Date> locked_through(Database& database);
void set_locked_through(Change& change, std::optional<Date> day);

struct AsOf {
  /// Only entries booked before this.
  std::optional<Instant> at;
  /// Only entries that were recorded by then.
  std::optional<Instant> known_at;
};

/// These work back from the present, so that their cost does not grow with earlier history.
ByAccount<Money> balances(Database& database, const Accounts& accounts, const AccountSet& wanted,
                          const AsOf& as_of = {});
ByAccount<Money> balances_before(Database& database, const Accounts& accounts, const AccountSet& wanted, Date day);

}  // namespace clearday
