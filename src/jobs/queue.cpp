#include "jobs/queue.h"

namespace clearday {
namespace {

constexpr std::string_view select_jobs =
    "SELECT id, kind, day, detail, number, state, due, failures, fence, message FROM jobs";
constexpr Duration recheck_after = 30 * second;
constexpr std::size_t most_message_bytes = 4000;

Job job_of(const ResultRow& row) {
  return {{row.string(0), row.string(1), row.is_null(2) ? std::nullopt : std::optional(row.date(2)), row.string(3)},
          row.integer(4),
          parsed_or_refuse(parse_enum<JobState>(row.text(5), job_state_names), "the job's state", row.text(5),
                           Code::storage),
          row.is_null(6) ? std::nullopt : std::optional(row.instant(6)),
          row.integer(7),
          row.integer(8),
          row.string(9)};
}

std::vector<Job> jobs_where(Database& database, std::string_view condition, Database::Parameters parameters) {
  std::vector<Job> jobs;
  database.query(fmt::format("{} WHERE {}", select_jobs, condition), parameters,
                 [&](const ResultRow& row) { jobs.push_back(job_of(row)); });
  return jobs;
}

void save(Database& database, const Job& job) {
  database.execute(
      "UPDATE jobs SET state = $1, due = $2, failures = $3, fence = $4, message = $5, offered = 0 WHERE number = $6",
      {name_among(job.state, job_state_names), job.due, job.failures, job.fence, job.message, job.number});
}

void add_event(Database& database, std::int64_t job, const JobEvent& event) {
  const std::int64_t last = database.integer("SELECT max(number) FROM job_events WHERE job = $1", {job}).value_or(0);
  database.execute("INSERT INTO job_events VALUES ($1, $2, $3, $4, $5, $6)",
                   {job, last + 1, event.time, event.state, event.worker, event.message});
}

void count_failure(Database& database, Job& job, Instant now) {
  if (++job.failures >= job_attempts_setting.count(database)) {
    job.state = JobState::dead;
    job.due.reset();
    return;
  }
  Duration wait = job_backoff_setting.duration(database);
  for (std::int64_t failure = 1; failure < job.failures && wait < hour; ++failure) wait = std::min(2 * wait, hour);
  job.state = JobState::queued;
  job.due = now + wait;
}

}  // namespace

Enqueued enqueue(Change& change, const JobRequest& request) {
  Database& database = change.database();
  for (const Job& job : jobs_where(database, "id = $1", {request.id})) {
    if (job.kind == request.kind && job.day == request.day && job.detail == request.detail) return {job.number, false};
    throw Error(Code::conflict, "job {} has the id \"{}\" and is for other work; use a new id", job.number,
                excerpt(job.id));
  }
  const std::int64_t number = database.integer("SELECT max(number) FROM jobs").value_or(0) + 1;
  database.execute("INSERT INTO jobs VALUES ($1, $2, $3, $4, $5, 'queued', $6, 0, 0, '', 0)",
                   {number, Value::null_if_empty(request.id), request.kind, request.day, request.detail, change.now()});
  add_event(database, number, {change.now(), "queued", change.provenance().actor});
  return {number, true};
}

Job job_numbered(Database& database, std::int64_t number) {
  const std::vector<Job> found = jobs_where(database, "number = $1", {number});
  if (found.empty()) throw Error(Code::not_found, "there is no job {}", number);
  return found.front();
}

Job retry_job(Book& book, std::int64_t number) {
  Change change = book.change("jobs retry");
  Job job = job_numbered(change.database(), number);
  if (job.state == JobState::running || job.state == JobState::done)
    throw Error(Code::conflict, "job {} is {}, so there is nothing to retry", number,
                name_among(job.state, job_state_names));
  make_due(change, job, "retried by hand");
  change.commit();
  return job;
}

void make_due(Change& change, Job job, std::string why) {
  job.state = JobState::queued;
  job.due = change.now();
  job.failures = 0;
  save(change.database(), job);
  add_event(change.database(), job.number, {change.now(), "queued", change.provenance().actor, std::move(why)});
}

std::vector<JobEvent> job_history(Database& database, std::int64_t number) {
  std::vector<JobEvent> events;
  database.query(
      "SELECT time, state, worker, message FROM job_events WHERE job = $1 ORDER BY number", {number},
      [&](const ResultRow& row) { events.emplace_back(row.instant(0), row.string(1), row.string(2), row.string(3)); });
  return events;
}

void for_each_job(Database& database, std::optional<JobState> state, const Page& page,
                  const std::function<void(const Job&)>& visit) {
  const std::string of_state = state ? fmt::format("state = '{}' AND ", name_among(*state, job_state_names)) : "";
  database.scan(fmt::format("{} WHERE {}{}", select_jobs, of_state, page.sql("number")), {},
                [&](const ResultRow& row) { visit(job_of(row)); });
}

std::vector<Job> open_jobs(Database& database, std::string_view kind) {
  return jobs_where(database, "state IN ('queued', 'running', 'waiting', 'dead') AND kind = $1", {kind});
}

std::vector<Job> jobs_to_offer(Database& database, Instant now) {
  return jobs_where(
      database, fmt::format("due <= $1 AND offered = 0 AND kind IN {} ORDER BY due, number", offered_job_kinds), {now});
}

void mark_offered(Database& database, const Job& job) {
  database.execute("UPDATE jobs SET offered = 1 WHERE number = $1 AND fence = $2", {job.number, job.fence});
}

std::optional<Job> Claims::claim(Book& book, Duration head_start) const {
  const std::string condition = fmt::format(
      "due <= $1 AND CASE WHEN kind IN ($2, $3) THEN kind ELSE '' END = $4 AND (due <= $5 OR kind NOT IN {}) "
      "ORDER BY due, number LIMIT 1",
      offered_job_kinds);
  return claim_first(book, [&](Instant now) {
    return jobs_where(book.database(), condition,
                      {now, request_job_kind, webhook_job_kind, only_kind_, now - head_start});
  });
}

std::optional<Job> Claims::claim_offered(Book& book, std::int64_t number) const {
  return claim_first(book, [&](Instant now) {
    return jobs_where(book.database(), fmt::format("number = $1 AND due <= $2 AND kind IN {}", offered_job_kinds),
                      {number, now});
  });
}

std::optional<Job> Claims::claim_first(Book& book, const std::function<std::vector<Job>(Instant)>& next) const {
  Database& database = book.database();
  // An idle worker takes no lock.
  while (!next(book.now()).empty()) {
    Transaction transaction(database, Transaction::Mode::write);
    const Instant now = book.now();
    std::vector<Job> found = next(now);
    if (found.empty()) break;
    Job& job = found.front();
    ++job.fence;
    if (job.state == JobState::running) {
      job.message = "its worker stopped, or lost touch for longer than its lease";
      count_failure(database, job, now);
      add_event(database, job.number, {now, job.state == JobState::dead ? "dead" : "failed", "", job.message});
    }
    if (job.state != JobState::dead) {
      // Each look at a job that goes on waiting is not history.
      if (job.state != JobState::waiting) add_event(database, job.number, {now, "running", worker_});
      job.state = JobState::running;
      job.due = now + lease_;
    }
    save(database, job);
    transaction.commit();
    if (job.state == JobState::running) return job;
  }
  return std::nullopt;
}

std::optional<Job> Claims::seize(Book& book, std::int64_t number) const {
  Transaction transaction(book.database(), Transaction::Mode::write);
  Job job = job_numbered(book.database(), number);
  if (job.state == JobState::done) return std::nullopt;
  ++job.fence;
  job.state = JobState::running;
  job.due = book.now() + lease_;
  save(book.database(), job);
  add_event(book.database(), number, {book.now(), "running", worker_});
  transaction.commit();
  return job;
}

void Claims::renew(Book& book, const Job& job) const {
  if (!book.database().integer(
          "UPDATE jobs SET due = $1 WHERE number = $2 AND fence = $3 AND state = 'running' RETURNING number",
          {book.now() + lease_, job.number, job.fence}))
    throw Error(Code::lease_lost, "job {} has gone to another worker", job.number);
}

Job Claims::finish(Book& book, Job job, Outcome outcome, std::string_view message) const {
  Database& database = book.database();
  Transaction transaction(database, Transaction::Mode::write);
  renew(book, job);
  const Instant now = book.now();
  const std::string before = std::exchange(job.message, as_valid_utf8(message.substr(0, most_message_bytes)));
  if (outcome == Outcome::failed) {
    count_failure(database, job, now);
  } else {
    job.state = outcome == Outcome::done ? JobState::done : JobState::waiting;
    job.due = outcome == Outcome::done ? std::nullopt : std::optional(now + recheck_after);
  }
  save(database, job);
  if (job.state != JobState::waiting || job.message != before) {
    const std::string_view state = job.state == JobState::queued ? "failed" : name_among(job.state, job_state_names);
    add_event(database, job.number, {now, std::string(state), worker_, job.message});
  }
  // What one job was waiting for may be another.
  if (outcome == Outcome::done)
    database.execute("UPDATE jobs SET due = $1, offered = 0 WHERE state = 'waiting' AND kind = $2", {now, job.kind});
  transaction.commit();
  return job;
}

}  // namespace clearday
