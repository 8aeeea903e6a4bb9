#include "close/schedule.h"

#include <ranges>

#include "statements/statements.h"
#include "swap/instrument.h"
#include "swap/swap.h"

namespace clearday {
namespace {

constexpr Instant dawn_of_time = {std::numeric_limits<std::int64_t>::min()};

using CalendarKey = std::tuple<std::string, std::string, std::int64_t>;

CalendarKey key_of(std::string_view kind, const LocalDays& days) {
  return {std::string(kind), days.zone.name(), days.cutoff.ns};
}

Date first_scheduled_day(Book& book, const LocalDays& days) {
  const std::optional<Instant> made = scheduling_start(book);
  return made ? days.day_of(*made) : book.settings().start.value_or(Date{});
}

}  // namespace

std::optional<Instant> scheduling_start(Book& book) {
  if (book.settings().start) return std::nullopt;
  return provenance_of(book.database(), "settings", 1).recorded;
}

void refuse_unless_positions_complete(Database& database, Date night, Instant complete_through) {
  const Instant cutoff = cutoffs_of(database, night).second;
  if (complete_through < cutoff)
    throw Error(Code::not_due, "the swap of {} waits until the positions are complete through {}", to_string(night),
                to_string(cutoff));
}

std::optional<Instant> complete_by_input(Database& database, Feed feed) {
  const std::optional<Instant> by_topics =
      topics_complete_through(database, feed == Feed::entries ? TopicFeed::transfers : TopicFeed::position_events);
  const std::string mode = complete_by_setting.read(database);
  // A book that went over from files to a topic gets no more of them.
  if (mode == "grace" || (mode == "auto" && by_topics)) return by_topics;
  const std::optional<Instant> declared = declared_complete(database, feed);
  return mode == "files" ? std::min(declared.value_or(dawn_of_time),
                                    by_topics.value_or(Instant{std::numeric_limits<std::int64_t>::max()}))
                         : declared;
}

std::vector<TopicWait> topics_behind(Book& book, Date day) {
  Database& database = book.database();
  const auto end_for = [&](const Topic& topic) {
    if (topic.feed == TopicFeed::position_events) return cutoffs_of(database, day).second;
    if (topic.feed == TopicFeed::records) {
      const Spec spec = book_spec(database);
      return spec.sources[source_named(spec, topic.source)].days().start_of(day + 1);
    }
    const Accounts accounts(book);
    Instant end = dawn_of_time;
    for (const Account& account : accounts) end = std::max(end, accounts.bounds(account, Period::day(day)).end);
    return end;
  };
  std::vector<TopicWait> behind;
  for (const Topic& topic : topics_of(database)) {
    if (topic.feed == TopicFeed::windows) continue;
    const Instant end = end_for(topic);
    if (progress_of(database, topic.name).complete_through < end) behind.emplace_back(topic.name, end);
  }
  return behind;
}

Instant input_complete_through(Database& database, Feed feed, Instant now) {
  return std::min(now, complete_by_input(database, feed).value_or(now - grace_setting.duration(database)));
}

Instant Scheduler::statements_ready_through(Book& book) {
  Instant ready = input_complete_through(book.database(), Feed::entries, book.now());
  for (const Job& job : open_jobs(book.database(), "swap"))
    ready =
        std::min(ready, parsed_or_refuse(parse_instant(job.detail), "the job's cut-off", job.detail, Code::storage) -
                            nanosecond);
  return ready;
}

/// The schedule as one transaction sees it.
class Scheduler::Pass {
 public:
  Pass(Book& book, std::span<const LocalDays> calendars) : book_(book), starts_(book.database()) {
    std::map<CalendarKey, Date> stored;
    std::optional<Date> slowest;
    book.database().query("SELECT kind, timezone, cutoff, day FROM schedule", {}, [&](const ResultRow& row) {
      stored.emplace(CalendarKey(row.text(0), row.text(1), row.integer(2)), row.date(3));
      if (row.text(0) == "statements") slowest = std::min(slowest.value_or(row.date(3)), row.date(3));
    });
    // A zone that is new to the book joins the others, and does not go back to the start.
    const auto add = [&](std::string_view kind, const LocalDays& days, std::optional<Date> not_before) {
      const auto found = stored.find(key_of(kind, days));
      const Date day = found != stored.end()
                           ? found->second
                           : std::max(first_scheduled_day(book, days), not_before.value_or(before_all_days));
      Next& next = next_.emplace_back(std::string(kind), days, day);
      next.end = end_of(next);
    };
    // These two keep one row each, whatever the instruments' cut-offs are.
    if (has_positions(book.database()))
      add("swap", LocalDays::cut_at(SwapCutoff().zone, SwapCutoff().time_of_day, true), {});
    if (daily_verify_setting.read(book.database()) == "yes" && last_seq(book.database(), "users") > 0) {
      add("verify", {Zone::named("UTC")}, {});
    } else if (last_entry(book.database()) > 0) {
      add("rollups", {Zone::named("UTC")}, {});
    }
    for (const LocalDays& days : calendars)
      add("statements", days, slowest.transform([](Date day) { return day - 1; }));
  }

  const std::vector<Next>& upcoming() const { return next_; }

  bool has_work() const {
    const Instant now = book_.now();
    const Instant ready = statements_ready_through(book_);
    return needs_revisions() || std::ranges::any_of(next_, [&](const Next& next) {
             return next.end <= (next.kind == "statements" ? ready : now);
           });
  }

  void enqueue_due(Change& change) {
    // Swap goes first, as the statements wait for its jobs.
    enqueue_kind(change, "swap", change.now());
    enqueue_kind(change, "statements", statements_ready_through(book_));
    for (const char* check : {"verify", "rollups"}) enqueue_kind(change, check, change.now());
    if (needs_revisions()) enqueue(change, {.kind = "revisions"});
    std::vector<Value> rows;
    for (const Next& next : next_)
      rows.append_range(std::array<Value, 4>{next.kind, next.days.zone.name(), next.days.cutoff.ns, next.day});
    change.database().upsert("schedule", 3, rows);
    starts_.record(change);
  }

 private:
  bool needs_revisions() const {
    return has_stale_statements(book_.database()) && open_jobs(book_.database(), "revisions").empty();
  }

  /// A night's job is made at its first cut-off, from which on statements must wait for it.
  Instant end_of(const Next& next) {
    return next.kind == "swap" ? cutoffs_of(book_.database(), next.day).first : starts_.at(next.days, next.day + 1);
  }

  /// All that is due for one day is one job.
  void enqueue_kind(Change& change, const std::string& kind, Instant ready) {
    std::map<Date, Instant> ends;
    for (Next& next : next_) {
      for (; next.kind == kind && next.end <= ready; next.end = end_of(next)) {
        Instant& end = ends.try_emplace(next.day, next.end).first->second;
        end = std::max(end, next.end);
        next.day = next.day + 1;
      }
    }
    // One check covers any days that were missed.
    if ((kind == "verify" || kind == "rollups") && !ends.empty()) ends.erase(ends.begin(), std::prev(ends.end()));
    for (const auto& [day, end] : ends) enqueue(change, {{}, kind, day, to_string(end)});
  }

  Book& book_;
  DayStarts starts_;
  std::vector<Next> next_;
};

void Scheduler::learn_calendars(Book& book) {
  const std::pair seen(last_seq(book.database(), "accounts"), last_seq(book.database(), "account_changes"));
  if (seen == accounts_seen_) return;
  std::map<std::pair<std::string_view, Duration>, LocalDays> distinct;
  const auto note = [&](const LocalDays& days) { distinct.try_emplace({days.zone.name(), days.cutoff}, days); };
  for (const Account& account : Accounts(book)) {
    note(account.first_terms.days);
    for (const Account::Later& later : account.later) note(later.terms.days);
  }
  calendars_.assign_range(distinct | std::views::values);
  accounts_seen_ = seen;
}

std::vector<Scheduler::Next> Scheduler::upcoming(Book& book) {
  learn_calendars(book);
  return Pass(book, calendars_).upcoming();
}

void Scheduler::enqueue_due(Book& book) {
  {
    const Transaction snapshot = book.snapshot();
    learn_calendars(book);
    if (!Pass(book, calendars_).has_work()) return;
  }
  Change change = book.change("schedule");
  learn_calendars(book);
  Pass(book, calendars_).enqueue_due(change);
  change.commit();
}

}  // namespace clearday
