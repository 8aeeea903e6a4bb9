// The business calendars that users import, for markets and for the sources of files.
#pragma once

#include <bitset>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "store/database.h"

namespace clearday {

struct HolidayCalendar {
  /// By Weekday.
  std::bitset<7> weekend{0b1100000};
  std::set<Date> holidays;
  /// The first and last dates that it knows. With none, it knows each year in which it has a holiday.
  std::vector<std::pair<Date, Date>> known;

  bool knows(Date date) const;
  bool is_weekend(Date date) const { return weekend[std::to_underlying(date.weekday())]; }
  bool is_open(Date date) const { return !is_weekend(date) && !holidays.contains(date); }
};

using HolidayCalendars = std::map<std::string, HolidayCalendar, std::less<>>;

/// As the book had them at that link, with the weekends that hold on `day`.
HolidayCalendars read_calendars(Database& database, std::int64_t link, Date day);

}  // namespace clearday
