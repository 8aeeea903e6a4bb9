#include "monitor/metrics.h"

#include <ranges>

#include "close/reconcile_book.h"
#include "close/schedule.h"
#include "core/time_text.h"
#include "corrections/record.h"
#include "daily/refunds.h"
#include "monitor/alerts.h"
#include "monitor/status.h"
#include "statements/statements.h"
#include "streams/dead_letters.h"

namespace clearday {
namespace {

Duration age_of(Instant since, Instant now) { return {since < now ? now.ns - since.ns : 0}; }

void add_jobs(Book& book, Metrics& metrics) {
  Database& database = book.database();
  metrics.gauge("clearday_jobs", "Jobs by kind and state. Those that are queued are the queue's depth");
  database.query("SELECT state, kind, count(*) FROM jobs GROUP BY state, kind", {}, [&](const ResultRow& row) {
    metrics.add({{"kind", row.text(1)}, {"state", row.text(0)}}, row.integer(2));
  });
  metrics.counter("clearday_job_outcomes_total", "Attempts at jobs, by how they ended");
  std::map<std::string, std::int64_t> outcomes = {{"done", 0}, {"failed", 0}, {"dead", 0}};
  database.query("SELECT state, count(*) FROM job_events WHERE state IN ('done', 'failed', 'dead') GROUP BY state", {},
                 [&](const ResultRow& row) { outcomes[row.string(0)] = row.integer(1); });
  for (const auto& [outcome, count] : outcomes) metrics.add({{"outcome", outcome}}, count);
  const Instant now = book.now();
  const auto oldest = database.integer("SELECT min(due) FROM jobs WHERE due <= $1", {now});
  metrics.gauge("clearday_queue_age_seconds", "How long the oldest job that is due has waited for a worker")
      .add({}, age_of({oldest.value_or(now.ns)}, now));
}

void add_sources(Book& book, Metrics& metrics) {
  const Spec spec = book_spec(book.database());
  const FileList files(book.database());
  metrics.gauge("clearday_source_rows", "The rows of each source's latest day");
  for (const auto& [source, latest] : latest_deliveries(files)) metrics.add({{"source", source}}, latest.second);
  metrics.gauge("clearday_source_lateness_seconds", "How long ago the earliest missing file of the last week was due");
  const std::vector<MissingFile> missing = missing_files(book, spec, files);
  for (const Source& source : spec.sources) {
    const auto first = std::ranges::find(missing, source.name, &MissingFile::source);
    metrics.add({{"source", source.name}}, first != missing.end() ? age_of(first->due, book.now()) : Duration{});
  }
}

void add_matches(Book& book, Metrics& metrics) {
  const RunState state = RunState::read(book.database());
  if (state.sums.empty()) return;
  const Date day = std::ranges::max(state.sums | std::views::values | std::views::transform(&FileSums::day));
  const std::vector<DaySummary::LegCounts> legs = count_outcomes(book, state, day);
  metrics.gauge("clearday_outcomes", "Pairs and lone rows of the latest day that is reconciled");
  for (const DaySummary::LegCounts& leg : legs) {
    for (const auto& [kind, count] : leg.counts) metrics.add({{"leg", leg.name}, {"kind", kind}}, count);
  }
  metrics.gauge("clearday_outcome_amount", "The money in them, on each side");
  for (const DaySummary::LegCounts& leg : legs) {
    for (const auto& [side, by_currency] : std::views::zip(side_names, leg.money)) {
      for (const auto& [currency, by_kind] : by_currency) {
        for (const auto& [kind, sum] : by_kind)
          metrics.add({{"leg", leg.name}, {"kind", kind}, {"side", side}, {"currency", currency}}, sum.amount);
      }
    }
  }
}

void add_breaks_and_refunds(Database& database, Metrics& metrics) {
  const std::map<std::string, MoneySum> open = money_in_open_breaks(database);
  metrics.gauge("clearday_open_breaks", "Open breaks of all days");
  for (const auto& [currency, sum] : open) metrics.add({{"currency", currency}}, sum.rows);
  metrics.gauge("clearday_open_break_amount", "The sum of the sizes of their differences");
  for (const auto& [currency, sum] : open) metrics.add({{"currency", currency}}, normalized(sum.amount));

  const std::vector<Refund> refunds = read_refunds(database);
  const auto settled = settled_refunds(database, refunds);
  std::map<std::pair<std::string_view, std::string>, MoneySum> sums;
  for (const Refund& refund : refunds)
    sums[{refund.state(settled.contains(refund.id)), refund.currency}] += {1, refund.amount};
  metrics.gauge("clearday_refunds", "Refunds that the book has approved, by how far they have come");
  for (const auto& [of, sum] : sums) metrics.add({{"state", of.first}, {"currency", of.second}}, sum.rows);
  metrics.gauge("clearday_refund_amount", "The money in them");
  for (const auto& [of, sum] : sums) metrics.add({{"state", of.first}, {"currency", of.second}}, sum.amount);
}

void add_statement_lag(Book& book, Metrics& metrics) {
  const Instant now = book.now();
  Instant earliest = now;
  const auto note = [&](Date day, Instant end) {
    if (issued_through(book.database(), Period::day(day)) < end) earliest = std::min(earliest, end);
  };
  for (const Scheduler::Next& next : Scheduler().upcoming(book)) {
    if (next.kind == "statements") note(next.day, next.end);
  }
  for (const Job& job : open_jobs(book.database(), "statements"))
    note(job.day.value_or(Date{}), parse_instant(job.detail).value_or(earliest));
  metrics.gauge("clearday_statement_lag_seconds", "How long ago the earliest day ended whose statements are not issued")
      .add({}, age_of(earliest, now));
}

void add_swap(Book& book, Metrics& metrics) {
  Database& database = book.database();
  const std::vector<Date> nights = nights_run(database, before_all_days);
  const std::optional<NightProgress> last = nights.empty() ? std::nullopt : progress_of_night(database, nights.back());
  metrics.gauge("clearday_swap_window_seconds", "The setting swap_window")
      .add({}, swap_window_setting.duration(database));
  if (!last) return;
  metrics.gauge("clearday_swap_shards", "The shards of the latest night");
  metrics.add({{"state", "priced"}}, last->shards_priced);
  metrics.add({{"state", "left"}}, last->shards - last->shards_priced);
  metrics.gauge("clearday_swap_running_seconds", "How long the latest night has been running; 0 once it is settled")
      .add({}, last->settled ? Duration{} : age_of(last->started, book.now()));
}

void add_topics(Database& database, Metrics& metrics) {
  metrics.gauge("clearday_topic_lag", "How many offsets the book is behind each topic's latest mark");
  for (const Topic& topic : topics_of(database))
    metrics.add({{"topic", topic.name}}, progress_of(database, topic.name).lag);
  metrics.gauge("clearday_dead_letters", "Messages that were not taken, and are not resolved")
      .add({}, count_open_dead_letters(database));
}

}  // namespace

Metrics& Metrics::family(std::string_view name, std::string_view type, std::string_view help) {
  name_ = name;
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

void Metrics::add(Labels labels, const Decimal& value, std::string_view suffix) {
  text_.append(name_).append(suffix);
  char separator = '{';
  for (const auto& [name, text] : labels) {
    text_ += fmt::format("{}{}=\"", std::exchange(separator, ','), name);
    for (const char c : text) {
      if (c == '\\' || c == '"' || c == '\n') text_ += '\\';
      text_ += c == '\n' ? 'n' : c;
    }
    text_ += '"';
  }
  text_ += fmt::format("{} {}\n", separator == ',' ? "}" : "", to_string(value));
}

void add_book_metrics(Book& book, Metrics& metrics) {
  Database& database = book.database();
  metrics.counter("clearday_entries_total", "Entries in the ledger").add({}, last_entry(database));
  add_jobs(book, metrics);
  if (is_set_up_to_reconcile(database)) {
    add_sources(book, metrics);
    add_matches(book, metrics);
  }
  add_breaks_and_refunds(database, metrics);
  add_statement_lag(book, metrics);
  add_swap(book, metrics);
  add_topics(database, metrics);
  metrics.gauge("clearday_approvals_waiting", "Corrections that await approval")
      .add({}, corrections_in(database, CorrectionState::proposed).size());
  metrics.gauge("clearday_verify_findings", "Of the last verify that a worker or the server ran")
      .add({}, last_verification(database).value_or(VerifyOutcome{}).findings);
  metrics.gauge("clearday_alerts", "What `status` lists as alerts");
  std::map<std::string_view, int> by_type;
  for (const Alert& alert : current_alerts(book)) ++by_type[alert.type];
  for (const auto& [type, count] : by_type) metrics.add({{"type", type}}, count);
}

}  // namespace clearday
