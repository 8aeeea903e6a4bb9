#include "monitor/alerts.h"

#include <ranges>

#include "close/reconcile_book.h"
#include "close/schedule.h"
#include "corrections/record.h"
#include "ledger/postings.h"
#include "streams/dead_letters.h"
#include "swap/runs.h"

namespace clearday {
namespace {

constexpr int days_watched = 7;
constexpr std::int64_t most_jobs = 100;

void add_failed_jobs(Database& database, std::vector<Alert>& alerts) {
  for (const JobState state : {JobState::dead, JobState::queued}) {
    for_each_job(database, state, {.limit = most_jobs, .newest_first = true}, [&](const Job& job) {
      // A webhook about a webhook would fail too.
      if (job.failures == 0 || job.kind == webhook_job_kind) return;
      const bool is_dead = state == JobState::dead;
      alerts.emplace_back("job.failed", std::to_string(job.number),
                          fmt::format("Job {} ({}) {}: {}", job.number, job.kind,
                                      is_dead ? "is dead" : "failed, and will be tried again", job.message),
                          is_dead ? fmt::format("dead {}", job.fence) : "first");
    });
  }
}

void add_missing_files(Book& book, std::vector<Alert>& alerts) {
  const std::vector<MissingFile> missing = missing_files(book, book_spec(book.database()), FileList(book.database()));
  for (const auto of_source : missing | std::views::chunk_by([](const MissingFile& a, const MissingFile& b) {
                                return a.source == b.source;
                              })) {
    const MissingFile& last = of_source.back();
    std::string message = FileWait{last.source, last.day, Arrival::missing, last.due}.describe();
    if (of_source.size() > 1)
      message += fmt::format("; so are those of {}", counted(of_source.size() - 1, "earlier day"));
    alerts.emplace_back("file.missing", last.source, message, to_string(last.day));
  }
}

void add_surges(Book& book, std::vector<Alert>& alerts) {
  const RunState state = RunState::read(book.database());
  std::map<Date, std::int64_t> breaks;
  for (const FileSums& sums : state.sums | std::views::values) breaks[sums.day];
  for (const auto& [day, items] : state.days) {
    for (const auto& [of, count] : items.counts)
      breaks[day] += std::ranges::contains(break_outcome_names, of.second) ? count : 0;
  }
  const std::int64_t least = break_surge_setting.count(book.database());
  for (const auto& [day, count] : breaks | std::views::reverse | std::views::take(days_watched)) {
    const auto before =
        std::ranges::subrange(breaks.lower_bound(day - days_watched), breaks.find(day)) | std::views::values;
    const std::int64_t sum = std::ranges::fold_left(before, std::int64_t{0}, std::plus());
    const std::int64_t days = std::ranges::distance(before);
    if (count < least || count * days < 3 * sum) continue;
    if (!book.database().integer("SELECT id FROM breaks WHERE day = $1 AND state = 'open' LIMIT 1", {day})) continue;
    alerts.emplace_back("breaks.surge", to_string(day),
                        fmt::format("{} has {} breaks, against a mean of {} in the week before", to_string(day), count,
                                    days > 0 ? sum / days : 0));
  }
}

/// One alert stands for all, as rules may propose thousands at once.
void add_approvals(Database& database, std::vector<Alert>& alerts) {
  const std::vector<std::int64_t> waiting = corrections_in(database, CorrectionState::proposed);
  if (waiting.empty()) return;
  const Correction newest = correction_numbered(database, waiting.back());
  alerts.emplace_back("approval.waiting", newest.id,
                      fmt::format("Awaiting approval: {}. The newest is {}, by {}",
                                  counted(waiting.size(), "correction"), newest.id, newest.proposer()));
}

void add_slow_swap(Book& book, std::vector<Alert>& alerts) {
  Database& database = book.database();
  const Duration window = swap_window_setting.duration(database);
  const std::vector<Date> nights = nights_run(database, before_all_days);
  for (const Date night : nights | std::views::reverse | std::views::take(days_watched)) {
    const std::optional<NightProgress> run = progress_of_night(database, night);
    if (!run || run->settled || !further_apart(run->started, book.now(), {window.ns / 10 * 3})) continue;
    alerts.emplace_back("swap.slow", to_string(night),
                        fmt::format("The swap of {} is past 30% of its window, with {} of {} priced", to_string(night),
                                    run->shards_priced, counted(run->shards, "shard")));
  }
}

}  // namespace

std::vector<Alert> current_alerts(Book& book) {
  Database& database = book.database();
  std::vector<Alert> alerts;
  if (const std::optional<VerifyOutcome> last = last_verification(database); last && last->findings > 0)
    alerts.emplace_back(
        "verify.failed", std::to_string(last->number),
        fmt::format("verify made {} at {}", counted(static_cast<std::uint64_t>(last->findings), "finding"),
                    to_string(last->time)));
  add_failed_jobs(database, alerts);
  add_slow_swap(book, alerts);
  if (is_set_up_to_reconcile(database)) {
    add_surges(book, alerts);
    add_missing_files(book, alerts);
  }
  if (const std::int64_t letters = count_open_dead_letters(database); letters > 0)
    alerts.emplace_back("message.dead", std::to_string(last_seq(database, "dead_letters")),
                        fmt::format("Not taken from Kafka: {}. No day closes until each is resolved",
                                    counted(static_cast<std::uint64_t>(letters), "message")));
  add_approvals(database, alerts);
  return alerts;
}

std::vector<MissingFile> missing_files(Book& book, const Spec& spec, const FileList& files) {
  const Deliveries deliveries(book, spec, files);
  const Instant now = book.now();
  std::vector<MissingFile> missing;
  for (std::size_t source = 0; source < spec.sources.size() && !files.all().empty(); ++source) {
    for (Date day = Date::in_utc(now) - days_watched; day <= Date::in_utc(now); day = day + 1) {
      if (deliveries.arrival(source, day, now) == Arrival::missing)
        missing.emplace_back(spec.sources[source].name, day, deliveries.due(source, day));
    }
  }
  return missing;
}

std::optional<VerifyOutcome> last_verification(Database& database) {
  std::optional<VerifyOutcome> last;
  database.query("SELECT number, time, findings FROM verifications ORDER BY number DESC LIMIT 1", {},
                 [&](const ResultRow& row) { last = {row.integer(0), row.instant(1), row.integer(2)}; });
  return last;
}

}  // namespace clearday
