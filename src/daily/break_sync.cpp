#include "daily/break_sync.h"

#include <fmt/ranges.h>

#include <ranges>

#include "daily/rematch.h"

namespace clearday {
namespace {

using enum BreakState;

constexpr std::size_t identities_per_batch = 8192;
constexpr std::string_view by_a_run = "(run)";

std::string describe(const Item& item) {
  const auto side = [&](std::size_t which) {
    const auto rows = item.rows_of_side(which) | std::views::take(5) | std::views::transform([](const ItemRow& row) {
                        return fmt::format("{} {} {}", to_string(row.amount), row.currency, excerpt(row.status));
                      });
    return rows.empty() ? "nothing" : std::string(trimmed(fmt::to_string(fmt::join(rows, ", "))));
  };
  return fmt::format("{}: {} against {}", item.kind(), side(platform), side(counterparty));
}

class BreakSync {
 public:
  BreakSync(Change& change, const std::set<Date>& days, RunReport& report)
      : database_(change.database()),
        days_(days),
        report_(report),
        writer_(change),
        last_id_(database_.integer("SELECT max(id) FROM breaks").value_or(0)),
        had_breaks_(last_id_ > 0),
        has_refunds_(last_seq(database_, "refunds") > 0) {}

  void run(const Sorter& changed) {
    for (SortedItems sorted(changed); !sorted.empty();) {
      std::vector<std::int64_t> identities;
      std::vector<std::string> packed;
      for (; !sorted.empty() && identities.size() < identities_per_batch; sorted.pop()) {
        identities.push_back(identity_of_rank(sorted.front().rank.high));
        packed.emplace_back(sorted.front().bytes);
      }
      sync_batch(identities, packed);
    }
    writer_.flush();
    for (Break& one : breaks_with(database_, "grouped", broken_groups_)) {
      if (one.state != matched) continue;
      take_back_decision(one);
      record(one, "reopened", "a break that it was matched with has changed");
    }
    writer_.finish();
  }

 private:
  void sync_batch(std::span<const std::int64_t> identities, std::span<const std::string> packed) {
    std::map<std::int64_t, std::vector<Break>> known;
    for (Break& one : had_breaks_ ? breaks_with(database_, "identity", identities) : std::vector<Break>()) {
      if (one.state != superseded && (!one.is_live || days_.contains(one.item.day())))
        known[one.item.identity()].push_back(std::move(one));
    }
    if (has_refunds_) forget_returns(identities);
    Rows returns;
    for (const auto& [identity, all] : std::views::zip(identities, packed)) {
      std::vector<Item> items;
      for (std::string_view bytes = all; !bytes.empty();) unpack_item(bytes, items.emplace_back());
      for (const Item& item : items) {
        if (item.refund != 0)
          returns.add({identity, item.day(), item.refund, item.rows.front().file, item.rows.front().line});
      }
      std::erase_if(items, [](const Item& item) { return item.refund != 0; });
      const auto breaks = known.find(identity);
      sync_identity(breaks != known.end() ? std::span(breaks->second) : std::span<Break>(), std::move(items));
    }
    database_.insert("refund_returns", returns.values());
  }

  void forget_returns(std::span<const std::int64_t> identities) {
    std::set<std::pair<std::int64_t, Date>> stale;
    database_.query_among("SELECT identity, day FROM refund_returns WHERE identity", {},
                          std::vector<Value>(identities.begin(), identities.end()), [&](const ResultRow& row) {
                            if (days_.contains(row.date(1))) stale.emplace(row.integer(0), row.date(1));
                          });
    for (const auto& [identity, day] : stale)
      database_.execute("DELETE FROM refund_returns WHERE identity = $1 AND day = $2", {identity, day});
  }

  /// Each item takes over the break that is most like it.
  void sync_identity(std::span<Break> breaks, std::vector<Item> items) {
    auto rest = breaks | std::views::transform([](Break& one) { return &one; }) | std::ranges::to<std::vector>();
    const auto pair_by = [&](auto mark_of, bool is_live) {
      if (rest.empty() || items.empty()) return;
      std::multimap<decltype(mark_of(items.front())), Break*> candidates;
      for (Break* one : rest) {
        if ((one->state != cleared) == is_live) candidates.emplace(mark_of(one->item), one);
      }
      std::erase_if(rest, [&](const Break* one) { return (one->state != cleared) == is_live; });
      std::erase_if(items, [&](const Item& item) {
        const auto found = candidates.lower_bound(mark_of(item));
        if (found == candidates.end() || found->first != mark_of(item)) return false;
        carry_on(*found->second, item);
        candidates.erase(found);
        return true;
      });
      rest.append_range(candidates | std::views::values);
    };
    const auto place = [](const Item& item) { return std::tuple(item.content(), item.day(), item.rows.front().line); };
    const auto content = [](const Item& item) { return item.content(); };
    const auto nature = [](const Item& item) {
      return std::tuple(item.key, item.type, item.outcome == Outcome::duplicate);
    };
    const auto key = [](const Item& item) { return item.key; };
    pair_by(place, true);
    pair_by(content, true);
    pair_by(nature, true);
    // Money that has moved must stay with whatever the key has now, or it could move again.
    std::vector<Break*> unmoved;
    std::erase_if(rest, [&](Break* one) { return one->moved == Decimal{} && unmoved.emplace_back(one) != nullptr; });
    pair_by(key, true);
    rest.append_range(unmoved);
    pair_by(content, false);
    pair_by(nature, false);

    for (Break* one : rest) {
      if (one->is_live) clear(*one);
    }
    for (Item& item : items) open_break({.item = std::move(item)});
  }

  std::int64_t open_break(Break one) {
    one.id = ++last_id_;
    one.run = report_.number;
    ++report_.opened;
    writer_.open(one);
    return one.id;
  }

  void record(const Break& one, std::string event, std::string note, std::optional<Decimal> moved = {}) {
    writer_.record(
        one, {.event = std::move(event), .note = std::move(note), .moved = moved, .actor = std::string(by_a_run)});
  }

  void take_back_decision(Break& one) {
    if (one.state == matched) broken_groups_.push_back(std::exchange(one.group, 0));
    if (one.state == explained || one.state == matched) {
      one.is_flagged = true;
      ++report_.flagged;
    }
    one.state = open;
  }

  void carry_on(Break& one, const Item& item) {
    if (one.is_live && one.item.content() == item.content()) {
      one.item = item;
      writer_.update(one);
    } else if (one.moved != Decimal{}) {
      supersede(one, item, true);
    } else {
      const std::string was = one.is_live ? "it was " + describe(one.item) : "";
      report_.opened += one.is_live ? 0 : 1;
      take_back_decision(one);
      one.item = item;
      const bool was_live = std::exchange(one.is_live, true);
      record(one, was_live ? "changed" : "came_back", was);
    }
  }

  void clear(Break& one) {
    if (one.moved != Decimal{}) {
      supersede(one, one.item, false);
      return;
    }
    take_back_decision(one);
    one.state = cleared;
    one.is_live = false;
    ++report_.cleared;
    record(one, "cleared", "");
  }

  void supersede(Break& one, const Item& item, bool is_live) {
    if (one.state == matched) broken_groups_.push_back(one.group);
    Break next{.item = item,
               .assignee = one.assignee,
               .is_live = is_live,
               .is_flagged = true,
               .moved = one.moved,
               .moved_currency = one.moved_currency,
               .run = report_.number};
    next.id = open_break(next);
    ++report_.flagged;
    record(
        next, "opened",
        fmt::format("the rows of break {} changed after money had moved for it; it was {}", one.id, describe(one.item)),
        one.moved);
    one.state = superseded;
    one.is_live = false;
    one.group = next.id;
    const Decimal moved = std::exchange(one.moved, {});
    record(one, "superseded", fmt::format("by break {}", next.id), -moved);
  }

  Database& database_;
  const std::set<Date>& days_;
  RunReport& report_;
  BreakWriter writer_;
  std::int64_t last_id_;
  bool had_breaks_;
  bool has_refunds_;
  std::vector<std::int64_t> broken_groups_;
};

}  // namespace

void sync_breaks(Change& change, const Sorter& changed, const std::set<Date>& days_worked_on, RunReport& report) {
  BreakSync(change, days_worked_on, report).run(changed);
}

}  // namespace clearday
