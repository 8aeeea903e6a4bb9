// Breaks as people work on them. A break's row is its present state, and all that happens to it is an appended event.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/listing.h"
#include "daily/items.h"
#include "files/lookup.h"
#include "files/money_totals.h"
#include "store/book.h"

namespace clearday {

enum class BreakState : std::uint8_t {
  open,
  explained,
  /// By a person, with others.
  matched,
  refunded,
  written_off,
  /// By its rows.
  cleared,
  /// Its rows changed after money had moved for it, and another break carries on.
  superseded,
};
inline constexpr std::array<std::string_view, 7> break_state_names = {
    "open", "explained", "matched", "refunded", "written_off", "cleared", "superseded"};

/// The kind of a break whose rows no longer break, though money has moved for them.
inline constexpr std::string_view corrected_in_vain = "corrected_in_vain";

/// Breaks are filtered and sorted on their size with this many decimals.
inline constexpr int break_size_scale = 6;

struct Break {
  std::int64_t id = 0;
  /// As the last run that changed it found it.
  Item item;
  BreakState state = BreakState::open;
  std::string assignee;
  /// Whether the last run still has its item as a break.
  bool is_live = true;
  /// Its rows have changed since a decision on it, and nobody has decided again.
  bool is_flagged = false;
  /// The first of those that it is matched with, or the one that supersedes it.
  std::int64_t group = 0;
  /// The part of its difference that corrections have dealt with.
  Decimal moved;
  std::string moved_currency;
  /// The one that opened it.
  std::int64_t run = 0;

  std::string_view state_name() const { return name_among(state, break_state_names); }
  std::string_view kind() const;
  const std::string& currency() const { return item.rows.front().currency; }
  /// By currency: its difference, less what has moved.
  std::map<std::string, Decimal> remaining() const;
  /// Its day, or that of its row if that is much older.
  Date since() const;
  int age_on(Date today) const { return std::max(0, today.days_since_1970 - since().days_since_1970); }
};

std::int64_t in_millionths(const Decimal& amount);

Decimal stored_amount(std::string_view text);

KeySet keys_of(std::span<const Break> breaks);

/// These two are for all the table's columns.
Break break_in(const ResultRow& row);
void add_row(Rows& rows, const Break& one);

using BreakVisitor = std::function<void(const Break&)>;

/// `condition` is SQL, and may end with an order. Inside a transaction.
void for_each_break(Database& database, std::string_view condition, Database::Parameters parameters,
                    const BreakVisitor& visit);
/// Those whose `column` is one of `keys`, in the order of their ids.
std::vector<Break> breaks_with(Database& database, std::string_view column, std::span<const std::int64_t> keys);
/// Refuses with Code::not_found.
std::vector<Break> breaks_numbered(Database& database, std::span<const std::int64_t> ids);

/// What is not given is not looked at.
struct BreakFilter {
  std::vector<BreakState> states;
  std::optional<Date> first_day;
  std::optional<Date> last_day;
  std::optional<std::string> leg;
  std::optional<std::string> kind;
  std::optional<std::string> currency;
  std::optional<std::string> assignee;
  std::optional<std::string> key;
  /// The size of its difference.
  std::optional<Decimal> at_least;
  std::optional<bool> is_flagged;

  enum class Order : std::uint8_t { oldest, newest, largest, smallest };
  static constexpr std::array<std::string_view, 4> order_names = {"oldest", "newest", "largest", "smallest"};

  /// These three are for pages.
  Order order = Order::oldest;
  std::optional<std::int64_t> after;
  std::optional<std::int64_t> limit;
};

void for_each_break(Database& database, const BreakFilter& filter, const BreakVisitor& visit);
std::int64_t count_breaks(Database& database, const BreakFilter& filter);

/// By currency: how many breaks are open, and the sum of the sizes of their differences. Inside a transaction.
std::map<std::string, MoneySum> money_in_open_breaks(Database& database);

struct BreakEvent {
  std::string event;
  std::string note;
  std::optional<std::int64_t> correction;
  /// What it added to the break's `moved`.
  std::optional<Decimal> moved;
  /// By default the change's user.
  std::string actor;
  /// The rest are filled in.
  std::string state;
  Instant time;
  std::int64_t content = 0;
};

std::vector<BreakEvent> history_of(Database& database, std::int64_t id);

/// Stores breaks as they now are, each with the event that made it so.
class BreakWriter {
 public:
  explicit BreakWriter(Change& change) : change_(change), events_(change, "break_events") {}

  void open(const Break& one);
  void update(const Break& one);
  void record(const Break& one, const BreakEvent& event);
  /// Lets queries see all that was stored.
  void flush();
  void finish();

 private:
  Change& change_;
  Journal events_;
  Rows opened_;
  std::map<std::int64_t, Break> updated_;
};

}  // namespace clearday
