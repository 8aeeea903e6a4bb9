// From a run's lines to the ledger.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "swap/night.h"
#include "swap/swap.h"

namespace clearday {

/// What a run's lines add up to.
class RunTotals {
 public:
  explicit RunTotals(const Accounts& accounts) : accounts_(accounts), size_(accounts.size()), sums_(size_) {}
  /// With no run, nothing.
  RunTotals(Book& book, const Accounts& accounts, std::optional<std::int64_t> run);

  void add(const Line& line);
  void summarise(SwapRun& into) const;

  struct Due {
    AccountNumber account = 0;
    Instant cutoff;
    Money amount;
  };
  /// What a night's first settlement posts. None is zero.
  std::vector<Due> postings() const;
  /// What a later one posts, with no cut-offs.
  std::vector<Due> charged_beyond(const RunTotals& earlier) const;

 private:
  struct Sums {
    Int128 charged = 0;
    Int128 posted = 0;
    bool has_lines = false;
  };

  const Accounts& accounts_;
  std::size_t size_;
  std::uint64_t positions_ = 0;
  ByAccount<Sums> sums_;
  std::map<Instant, ByAccount<Int128>> posted_;
};

/// Against the house's swap account. Its id and time are for the caller to give.
Entry swap_entry(Accounts& accounts, Change* change, const RunTotals::Due& due);

/// Prices the night as the book stands. `take` also gets each shard, one at a time.
RunTotals price_unrecorded(Book& book, const Accounts& accounts, Date night, bool may_carry_accruals,
                           const Night::Take& take = {});

/// Records and prices a run on today's inputs, for a settled night, and gives its number.
std::int64_t price_again(Book& book, Date night);

/// For the entries from `first_entry` on, which the change has posted.
void record_settlement(Change& change, Date night, std::optional<std::int64_t> run,
                       std::optional<std::int64_t> correction, std::int64_t first_entry);

/// How today's inputs would charge the settled night otherwise.
Findings review_night(Book& book, const Accounts& accounts, Date night);

}  // namespace clearday
