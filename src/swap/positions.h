// Positions are history: an open, and closes that each have their instant.
//
// A night reads them from `position_blocks`, which is derived from that history. A row there packs the positions of
// one block of numbers that ended on one day, so a night passes over all that ended before it.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ledger/accounts.h"

namespace clearday {

inline constexpr std::int64_t positions_per_block = 256;

struct PositionClose {
  std::int64_t seq = 0;
  Instant time;
  /// With none, all that was left.
  std::optional<Decimal> lots;
};

/// Its text is valid until the visitor returns.
struct Position {
  std::int64_t number = 0;
  std::string_view id;
  AccountNumber account = 0;
  std::string_view symbol;
  bool is_short = false;
  Decimal open_price;
  Instant opened;
  Decimal lots;
  /// Swap that it had accrued in another system.
  Money brought;
  std::vector<PositionClose> closes;

  /// Exactly the events before `at` count. `left_at` takes the position as opened, whenever it was.
  Decimal left_at(Instant at) const;
  Decimal lots_at(Instant at) const { return opened < at ? left_at(at) : Decimal{}; }
  /// When the last of it was closed.
  std::optional<Instant> ended() const;
};

using PositionVisitor = std::function<void(const Position&)>;

/// The numbers from `first` to `last`.
struct PositionRange {
  std::int64_t first = 1;
  std::int64_t last = 0;
};

/// The last rows that count, of each table.
struct PositionsKnown {
  std::int64_t positions = std::numeric_limits<std::int64_t>::max();
  std::int64_t closes = std::numeric_limits<std::int64_t>::max();

  static PositionsKnown at_link(Database& database, std::int64_t link);
};

/// From the history itself, in the order of their numbers.
void read_positions(Database& database, PositionRange range, const PositionsKnown& known, const PositionVisitor& visit);

/// Those that had not ended before a time, and perhaps some that had. Their text lasts as long as this does.
class LivePositions {
 public:
  LivePositions(Database& database, PositionRange range, const PositionsKnown& known, Instant since);

  /// In no set order.
  void for_each(const PositionVisitor& visit) const;

  /// Cuts all position numbers into ranges that hold about `size` live ones each, and gives the last of each.
  static std::vector<std::int64_t> plan_ranges(Database& database, Instant since, std::int64_t size);

 private:
  PositionRange range_;
  PositionsKnown known_;
  std::vector<std::pair<std::int64_t, std::string>> blocks_;
};

inline std::int64_t block_of(std::int64_t position) { return position / positions_per_block; }

void rebuild_position_blocks(Database& database, const std::set<std::int64_t>& blocks);
void verify_position_blocks(Database& database, Findings& findings);

}  // namespace clearday
