// Which files the book expects of each source, and whether they have come.
#pragma once

#include <set>
#include <vector>

#include "files/file_list.h"
#include "ledger/holidays.h"

namespace clearday {

/// Monday to Friday, with no import needed.
inline constexpr std::string_view weekdays_calendar = "weekdays";

enum class Arrival : std::uint8_t { arrived, awaited, missing, not_expected };
inline constexpr std::array<std::string_view, 4> arrival_names = {"arrived", "awaited", "missing", "not_expected"};

/// Sources are positions in the spec.
class Deliveries {
 public:
  Deliveries(Book& book, const Spec& spec, const FileList& files, std::int64_t link = latest_link);

  const LocalDays& days(std::size_t source) const { return sources_[source].days; }
  /// What happens on a day when the source is closed is in the file of its next business day.
  Date file_day(std::size_t source, Date day) const;
  Interval covered_by(std::size_t source, Date file_day) const;

  /// Without a `due` in the spec, the end of the day, or somewhat later for a topic.
  Instant due(std::size_t source, Date file_day) const;
  Arrival arrival(std::size_t source, Date day, Instant as_of) const;

  /// Optional, and with no file yet.
  bool is_dormant(std::size_t source) const;

 private:
  struct Known {
    const Source& source;
    LocalDays days;
    HolidayCalendar calendar;
    std::set<Date> days_with_files;
    bool has_a_topic = false;
  };

  std::vector<Known> sources_;
  /// The book's start, or else the day of its earliest file.
  std::optional<Date> first_day_;
};

}  // namespace clearday
