// What the runs have left in the book.
//
// A run brings the outcomes up to date with the book as it was at one link of its chain. It appends a new state for
// each day whose items it changed, and the last state of a day holds. Plain pairs are not kept: they are what a day's
// files gave to a leg, less the rows of all items.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/period.h"
#include "daily/items.h"
#include "store/book.h"

namespace clearday {

struct RunLeg {
  std::string name;
  Sides<std::string> sources;
  /// The counterparty's.
  SourceRole role = SourceRole::provider;
  Match match = Match::rows;
  bool counterparty_lists_failures = true;

  /// From a difference to the money that the platform holds and should not.
  Decimal surplus(const Decimal& difference) const {
    return role == SourceRole::provider || role == SourceRole::bank ? difference : -difference;
  }
};

struct DailyRun {
  std::int64_t number = 0;
  std::int64_t link = 0;
  Instant as_of;
  std::vector<RunLeg> legs;
  /// A hash of all that matching depends on, but for the rows.
  std::string rules;
  std::uint64_t rows_read = 0;

  /// Refuses a name that it does not have.
  const RunLeg& leg(std::string_view name) const;
};

/// Rows of items that are added up together.
struct ItemClass {
  std::string leg;
  std::string kind;
  bool type_differs = false;
  std::size_t side = 0;
  Date row_day;
  std::string currency;
  Standing standing = Standing::paid;

  friend auto operator<=>(const ItemClass&, const ItemClass&) = default;
};

struct DayState {
  /// Of its items, relative to the book. Empty if it has none.
  std::string file;
  /// Hashes: of its items, of what decided their holds, and of those of them that are of payouts.
  std::uint64_t content = 0;
  std::uint64_t waits = 0;
  std::uint64_t payouts = 0;
  /// Items by leg and kind.
  std::map<std::pair<std::string, std::string>, std::int64_t> counts;
  std::map<ItemClass, MoneySum> totals;

  void add(const Item& item, std::string_view packed);
};

/// What a live file gave to each leg.
struct FileSums {
  Date day;
  /// By leg and side.
  std::map<std::pair<std::string, std::size_t>, MoneyTotals> totals;
  /// By leg: its PayoutRows, packed.
  std::map<std::string, std::string> payouts;

  friend bool operator==(const FileSums&, const FileSums&) = default;
};

using ByStanding = std::map<std::pair<std::string, Standing>, MoneySum>;

struct RunState {
  /// Its number is zero before the first.
  DailyRun run;
  std::map<Date, DayState> days;
  std::map<std::int64_t, FileSums> sums;

  /// Inside a transaction. Only the latest state has its sums.
  static RunState read(Database& database, std::optional<std::int64_t> run = {});

  /// The rows that the files of these days gave to one side of a leg.
  MoneyTotals taken(std::string_view leg, std::size_t side, const Period& days) const;
  /// Those of them that are in no item, by currency.
  ByStanding in_no_item(std::string_view leg, std::size_t side, const Period& days) const;

  /// Fails with Code::internal unless each month's plain pairs add up to the same on both sides.
  void prove() const;
};

/// Refuses with Code::not_found, unless it is zero.
DailyRun read_run(Database& database, std::int64_t number);
inline DailyRun last_run(Database& database) { return read_run(database, last_seq(database, "runs")); }

/// Appends the run and the days that it changed, and gives its number.
std::int64_t record_state(Change& change, const RunState& before, const RunState& after);

}  // namespace clearday
