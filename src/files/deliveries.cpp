#include "files/deliveries.h"

namespace clearday {
namespace {

/// So that a calendar with no open day cannot hold anything up.
constexpr int longest_closure_days = 31;
/// For the grace, and the hourly run that then stores a topic's records.
constexpr Duration topic_allowance = 2 * hour;

}  // namespace

Deliveries::Deliveries(Book& book, const Spec& spec, const FileList& files, std::int64_t link) {
  HolidayCalendars calendars;
  if (std::ranges::any_of(spec.sources, [](const Source& source) { return !source.delivery.calendar.empty(); }))
    calendars = read_calendars(book.database(), link, {std::numeric_limits<std::int32_t>::max()});
  calendars[""].weekend.reset();
  for (const Source& source : spec.sources)
    sources_.emplace_back(source, source.days(), calendars[source.delivery.calendar]);
  for (const StoredFile& file : files.all()) {
    const std::size_t source = spec.source_index(file.source);
    if (!file.is_live() || !file.open_on.empty() || source == sources_.size() ||
        file.making == StoredFile::Making::from_the_ledger)
      continue;
    sources_[source].has_a_topic |= file.is_from_a_topic();
    if (!file.is_from_a_topic() || file.part == last_topic_part) sources_[source].days_with_files.insert(file.day);
    first_day_ = std::min(first_day_.value_or(file.day), file.day);
  }
  if (book.settings().start) first_day_ = book.settings().start;
}

Date Deliveries::file_day(std::size_t source, Date day) const {
  for (int ahead = 0; ahead <= longest_closure_days; ++ahead) {
    if (sources_[source].calendar.is_open(day + ahead)) return day + ahead;
  }
  return day;
}

Interval Deliveries::covered_by(std::size_t source, Date file_day) const {
  Date first = file_day;
  while (first > file_day - longest_closure_days && !sources_[source].calendar.is_open(first - 1)) first = first - 1;
  return {days(source).start_of(first), days(source).start_of(file_day + 1)};
}

Instant Deliveries::due(std::size_t source, Date file_day) const {
  const std::optional<Delivery::Due>& due = sources_[source].source.delivery.due;
  if (!due) return days(source).start_of(file_day + 1) + (sources_[source].has_a_topic ? topic_allowance : Duration{});
  for (int left = due->business_days; left > 0; --left) file_day = this->file_day(source, file_day + 1);
  return days(source).zone.first_instant_from({file_day, due->time_of_day});
}

Arrival Deliveries::arrival(std::size_t source, Date day, Instant as_of) const {
  const Known& known = sources_[source];
  if (known.days_with_files.contains(day)) return Arrival::arrived;
  if (known.source.role == SourceRole::ledger || is_dormant(source) || !known.calendar.is_open(day) || day < first_day_)
    return Arrival::not_expected;
  return as_of < due(source, day) ? Arrival::awaited : Arrival::missing;
}

bool Deliveries::is_dormant(std::size_t source) const {
  return sources_[source].source.delivery.is_optional && sources_[source].days_with_files.empty() &&
         !sources_[source].has_a_topic;
}

}  // namespace clearday
