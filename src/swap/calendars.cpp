#include "swap/calendars.h"

namespace clearday {

bool Calendars::is_open(const std::string& name, Date date, Lacks& lacks) const {
  const auto found = by_name.find(name);
  if (found != by_name.end() && found->second.knows(date)) return found->second.is_open(date);
  lacks.missing.insert(found == by_name.end()
                           ? fmt::format("the calendar {} (import holidays)", excerpt(name))
                           : fmt::format("the calendar {} for {}, where it has run out (import holidays{})",
                                         excerpt(name), month_name(date),
                                         found->second.known.empty() ? "" : " and calendars"));
  return true;
}

bool Calendars::is_known_closed(std::string_view name, Date date) const {
  const auto found = by_name.find(name);
  return found != by_name.end() && found->second.knows(date) && !found->second.is_open(date);
}

bool Calendars::is_weekend(std::string_view name, Date date) const {
  const auto found = by_name.find(name);
  return found != by_name.end() ? found->second.is_weekend(date) : HolidayCalendar().is_weekend(date);
}

// Each currency counts on its own calendar. Counting on a joint one would be a day late around a US holiday.
Date Calendars::spot_date(const Instrument& pair, Date trade_date, Lacks& lacks) const {
  const std::array<std::string, 3> currencies = {pair.base, pair.quote, "USD"};
  Date spot = trade_date;
  for (const std::string& currency : {pair.base, pair.quote}) {
    Date date = trade_date;
    for (int left = pair.spot_days; left > 0;) {
      date = date + 1;
      const bool ignores_holiday = currency == "USD" && left > 1 && !pair.skips_usd_holiday;
      if (ignores_holiday ? !is_weekend(currency, date) : is_open(currency, date, lacks)) --left;
    }
    spot = std::max(spot, date);
  }
  // Even a cross settles only on a day that is open for the dollar.
  while (!std::ranges::all_of(currencies, [&](const std::string& currency) { return is_open(currency, spot, lacks); }))
    spot = spot + 1;
  return spot;
}

int Calendars::days_by_table(const Instrument& instrument, const WeekdayTable& table, Date night, Lacks& lacks) const {
  const auto days_of = [&](Date date) { return table[std::to_underlying(date.weekday())]; };
  if (!instrument.charges_holidays_before) return days_of(night);
  // As MetaTrader 5 can: the days of a closed market go to the last day on which it was open.
  if (!is_open(instrument.calendar, night, lacks)) return 0;
  int days = days_of(night);
  for (Date next = night + 1; !is_open(instrument.calendar, next, lacks); next = next + 1) days += days_of(next);
  return days;
}

NightDays Calendars::days_charged(const Instrument& instrument, Date night, Lacks& lacks) const {
  NightDays days;
  if (instrument.weekdays) {
    days.rate = days_by_table(instrument, *instrument.weekdays, night, lacks);
    days.reason = instrument.charges_holidays_before ? "by the weekday table, with holidays charged on the day before"
                                                     : "by the weekday table";
  } else if (night.weekday() < Weekday::saturday) {
    const Date from = spot_date(instrument, night, lacks);
    const Date to = spot_date(instrument, night + (night.weekday() == Weekday::friday ? 3 : 1), lacks);
    days.rate = to.days_since_1970 - from.days_since_1970;
    days.reason = fmt::format("as the value date rolls from {} to {}", to_string(from), to_string(to));
  } else {
    days.reason = "as no value date rolls at a weekend";
  }
  days.fee = instrument.fee_weekdays ? days_by_table(instrument, *instrument.fee_weekdays, night, lacks) : days.rate;
  return days;
}

}  // namespace clearday
