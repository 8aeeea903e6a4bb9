#include "monitor/status.h"

#include <ranges>

#include "close/reconcile_book.h"
#include "close/schedule.h"
#include "daily/breaks.h"
#include "statements/statements.h"
#include "streams/dead_letters.h"
#include "swap/swap.h"

namespace clearday {
namespace {

constexpr std::size_t days_in_trend = 14;
constexpr int idle_after_days = 4;

DayStatus::Matches matches_in(const DaySummary::LegCounts& leg) {
  DayStatus::Matches matches;
  for (const auto& [kind, count] : leg.counts) {
    if (kind == "matched") matches.matched += count;
    if (std::ranges::contains(break_outcome_names, kind)) matches.broken += count;
    if (std::ranges::contains(hold_names, kind)) matches.in_transit += count;
  }
  return matches;
}

std::vector<std::int64_t> files_of_day(const FileList& files, Date day) {
  std::vector<std::int64_t> ids;
  for (const StoredFile* file : files.live()) {
    if (file->day == day) ids.push_back(file->id);
  }
  return ids;
}

void look_at_files(Book& book, const FileList& files, DayStatus& status) {
  const Spec spec = book_spec(book.database());
  const Deliveries deliveries(book, spec, files);
  for (std::size_t source = 0; source < spec.sources.size(); ++source) {
    DayStatus::SourceFile& row =
        status.files.emplace_back(spec.sources[source].name, deliveries.arrival(source, status.day, book.now()),
                                  deliveries.due(source, status.day));
    for (const std::int64_t id : files_of_day(files, status.day))
      row.rows += files[id].source == row.source ? files[id].rows() : 0;
    if (row.arrival == Arrival::awaited || row.arrival == Arrival::missing)
      status.waiting_for.emplace_back("file", row.source, row.due);
  }
}

void look_at_matches(Book& book, const FileList& files, DayStatus& status) {
  Database& database = book.database();
  const RunState state = RunState::read(database);
  if (files_of_day(files, status.day) != files_of_day(FileList(database, state.run.link), status.day))
    status.waiting_for.emplace_back("reconciliation");
  std::set<Date> days;
  for (const FileSums& sums : state.sums | std::views::values) {
    if (sums.day <= status.day) days.insert(sums.day);
  }
  for (const Date day : days | std::views::reverse | std::views::take(days_in_trend)) {
    for (const DaySummary::LegCounts& leg : count_outcomes(book, state, day)) {
      const DayStatus::Matches matches = matches_in(leg);
      status.trend[day].matched += matches.matched;
      status.trend[day].broken += matches.broken;
      if (day != status.day) continue;
      const std::int64_t open =
          count_breaks(database, {.states = {BreakState::open}, .first_day = day, .last_day = day, .leg = leg.name});
      status.legs.push_back({matches, leg.name, open});
    }
  }
}

std::string_view state_of(const Interval& bounds, Instant now, Instant issued) {
  if (bounds.end <= issued) return "issued";
  if (bounds.end <= now) return "ended";
  return bounds.start <= now ? "running" : "upcoming";
}

void look_at_zones(Book& book, DayStatus& status) {
  const Accounts accounts(book);
  const Period period = Period::day(status.day);
  AccountSet issued(accounts);
  for (const Statement& statement : latest_statements(book.database(), AccountSet::all_of(accounts), period))
    issued.add(statement.account);
  std::map<std::tuple<Instant, std::string_view, Duration>, DayStatus::ZoneDay> zones;
  for (const Account& account : accounts) {
    const LocalDays& days = account.terms_on(status.day).days;
    const Interval bounds = accounts.bounds(account, period);
    auto& zone = zones.try_emplace({bounds.end, days.zone.name(), days.cutoff}, days, bounds).first->second;
    ++zone.accounts;
    zone.issued += issued.has(account.number) ? 1U : 0U;
  }
  // An account that was opened afterwards does not open the day again.
  const Instant through = issued_through(book.database(), period);
  for (DayStatus::ZoneDay& zone : zones | std::views::values) {
    zone.state = state_of(zone.bounds, book.now(), through);
    if (zone.state != "issued")
      status.waiting_for.emplace_back(zone.state == "ended" ? "statements" : "day_end", zone.days.zone.name(),
                                      zone.bounds.end);
    status.zones.push_back(zone);
  }
}

}  // namespace

Date day_to_close(Book& book) {
  const Date yesterday = Date::in_utc(book.now()) - 1;
  std::optional<Date> last;
  for (const char* table : {"source_files", "statement_periods"}) {
    if (const auto day =
            book.database().integer(fmt::format("SELECT max(day) FROM {} WHERE day <= $1", table), {yesterday}))
      last = std::max(last, std::optional(Date{static_cast<std::int32_t>(*day)}));
  }
  return last && *last <= yesterday - idle_after_days ? *last : yesterday;
}

DayStatus status_of_day(Book& book, Date day) {
  Database& database = book.database();
  DayStatus status{.day = day, .charges_swap = has_positions(database), .swap = progress_of_night(database, day)};
  if (is_set_up_to_reconcile(database)) {
    const FileList files(database);
    look_at_files(book, files, status);
    look_at_matches(book, files, status);
  }
  if (status.charges_swap && !(status.swap && status.swap->settled))
    status.waiting_for.emplace_back("swap", "", cutoffs_of(database, day).second);
  for (const auto& [topic, until] : topics_behind(book, day)) status.waiting_for.emplace_back("topic", topic, until);
  if (count_open_dead_letters(database) > 0) status.waiting_for.emplace_back("dead_letters");
  look_at_zones(book, status);
  return status;
}

std::map<std::string, std::pair<Date, std::uint64_t>> latest_deliveries(const FileList& files) {
  std::map<std::string, std::pair<Date, std::uint64_t>> latest;
  for (const StoredFile* file : files.live()) {
    auto& [day, rows] = latest[file->source];
    if (std::exchange(day, file->day) != file->day) rows = 0;
    rows += file->rows();
  }
  return latest;
}

}  // namespace clearday
