#include "ledger/holidays.h"

#include "store/chain.h"

namespace clearday {

bool HolidayCalendar::knows(Date date) const {
  if (!known.empty())
    return std::ranges::any_of(known, [&](const auto& range) { return range.first <= date && date <= range.second; });
  const int year = date.civil().year;
  const auto first_of_year = holidays.lower_bound(Date::of({year, 1, 1}).value_or(date));
  return first_of_year != holidays.end() && first_of_year->civil().year == year;
}

HolidayCalendars read_calendars(Database& database, std::int64_t link, Date day) {
  HolidayCalendars calendars;
  database.query("SELECT calendar, day, closed FROM holidays WHERE seq <= $1 ORDER BY seq",
                 {last_seq_at(database, "holidays", link)}, [&](const ResultRow& row) {
                   std::set<Date>& holidays = calendars[row.string(0)].holidays;
                   holidays.erase(row.date(1));
                   if (row.integer(2) != 0) holidays.insert(row.date(1));
                 });
  database.query("SELECT calendar, first_day, last_day, weekend FROM calendars WHERE seq <= $1 ORDER BY first_day, seq",
                 {last_seq_at(database, "calendars", link)}, [&](const ResultRow& row) {
                   HolidayCalendar& calendar = calendars[row.string(0)];
                   if (calendar.known.empty() || row.date(1) <= day)
                     calendar.weekend = static_cast<std::uint64_t>(row.integer(3));
                   calendar.known.emplace_back(row.date(1), row.date(2));
                 });
  return calendars;
}

}  // namespace clearday
