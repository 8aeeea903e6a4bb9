// Business days of currencies and markets, and the days that a night is charged for.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ledger/holidays.h"
#include "swap/instrument.h"

namespace clearday {

/// What pricing wanted and did not find, in words.
struct Lacks {
  std::set<std::string> missing;
  /// Inputs that are far from the night before's, and that nobody has confirmed.
  std::set<std::string> unconfirmed;
  /// Closes that a full snapshot shows to be lacking.
  std::set<std::string> closes;

  bool empty() const { return missing.empty() && unconfirmed.empty() && closes.empty(); }
  Lacks& operator+=(const Lacks& other) {
    missing.insert_range(other.missing);
    unconfirmed.insert_range(other.unconfirmed);
    closes.insert_range(other.closes);
    return *this;
  }
};

struct NightDays {
  int rate = 0;
  int fee = 0;
  /// How they were counted, for people.
  std::string reason;
};

struct Calendars {
  HolidayCalendars by_name;

  /// A date that the calendar does not know is noted, and taken as open.
  bool is_open(const std::string& name, Date date, Lacks& lacks) const;
  bool is_known_closed(std::string_view name, Date date) const;

  Date spot_date(const Instrument& pair, Date trade_date, Lacks& lacks) const;
  NightDays days_charged(const Instrument& instrument, Date night, Lacks& lacks) const;

 private:
  bool is_weekend(std::string_view name, Date date) const;
  int days_by_table(const Instrument& instrument, const WeekdayTable& table, Date night, Lacks& lacks) const;
};

}  // namespace clearday
