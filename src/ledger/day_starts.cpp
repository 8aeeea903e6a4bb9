#include "ledger/day_starts.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <ranges>

namespace clearday {
namespace {

constexpr std::size_t row_width = 5;

using Key = std::tuple<const std::string*, std::int64_t, std::int32_t>;

Key key_of(const LocalDays& days, Date day) { return {&days.zone.name(), days.cutoff.ns, day.days_since_1970}; }

LocalDays days_of(const ResultRow& row) { return {Zone::named(row.text(0)), {row.integer(1)}}; }

}  // namespace

struct DayStarts::Known {
  boost::unordered_flat_map<Key, Instant> starts;
  boost::unordered_flat_set<std::int32_t> loaded_days;
};

DayStarts::DayStarts(Database& database) : database_(database), known_(std::make_unique<Known>()) {}
DayStarts::~DayStarts() = default;

void DayStarts::load(Date day) {
  if (!known_->loaded_days.insert(day.days_since_1970).second) return;
  database_.query("SELECT timezone, cutoff, starts FROM day_starts WHERE day = $1 ORDER BY seq", {day},
                  [&](const ResultRow& row) { known_->starts[key_of(days_of(row), day)] = row.instant(2); });
}

Instant DayStarts::at(const LocalDays& days, Date day) {
  load(day);
  const auto [found, is_new] = known_->starts.try_emplace(key_of(days, day));
  if (is_new) {
    found->second = days.start_of(day);
    unrecorded_.add({days.zone.name(), days.cutoff.ns, day, found->second, tzdata_version()});
  }
  return found->second;
}

void DayStarts::record(Change& change) {
  if (unrecorded_.empty()) return;
  Journal journal(change, "day_starts");
  for (const Values row : unrecorded_.values() | std::views::chunk(row_width)) journal.append(row);
  journal.finish();
  unrecorded_.clear();
}

std::vector<std::pair<LocalDays, Date>> DayStarts::adopt_tzdata(Date first, Instant now) {
  std::vector<std::pair<LocalDays, Date>> moved;
  // Versions sort as text, so a process with an older one leaves the book alone.
  database_.query(
      "SELECT timezone, cutoff, day FROM day_starts WHERE day >= $1 GROUP BY day, timezone, cutoff HAVING max(tzdata) "
      "< $2",
      {std::max(first, Date::in_utc(now) - 2), tzdata_version()}, [&](const ResultRow& row) {
        const LocalDays days = days_of(row);
        const Date day = row.date(2);
        if (at(days, day) == days.start_of(day) || at(days, day) <= now) return;
        known_->starts.erase(key_of(days, day));
        at(days, day);
        moved.emplace_back(days, day);
      });
  return moved;
}

}  // namespace clearday
