#include "server/background.h"

#include "close/schedule.h"
#include "server/log.h"
#include "server/webhooks.h"

namespace clearday::server {
namespace {

constexpr int request_workers = 4;

void log_job(const Job& job) {
  const bool failed = job.state == JobState::queued || job.state == JobState::dead;
  log(failed ? Level::error : Level::info, "job",
      cli::Object()
          .add("job", static_cast<std::uint64_t>(job.number))
          .add("kind", job.kind)
          .add("state", job.state == JobState::queued ? "failed" : name_among(job.state, job_state_names))
          .add("message", job.message));
}

void tidy(Book& book) {
  RequestJobs::remove_lost_uploads(book);
  if (!book.database().integer("SELECT time FROM requests WHERE time < $1 LIMIT 1", {book.now() - answers_kept_for}))
    return;
  Transaction transaction(book.database(), Transaction::Mode::write);
  forget_old_answers(book.database(), book.now());
  transaction.commit();
}

}  // namespace

void Background::start(bool runs_book_jobs) {
  if (runs_book_jobs)
    keep_running(
        [this](const std::stop_token& stop) { run_worker(open_book(), with_book_jobs(plan_for("worker", stop))); });
  for (int lane = 1; lane <= request_workers; ++lane)
    keep_running([this, lane](const std::stop_token& stop) {
      run_worker(open_book(), requests_.added_to(plan_for(fmt::format("requests {}", lane), stop), stop));
    });
  if (service_.settings.webhook)
    keep_running([this, webhook = *service_.settings.webhook](const std::stop_token& stop) {
      run_worker(open_book(), with_webhook_jobs(plan_for("webhooks", stop), webhook));
    });
  keep_running([this](const std::stop_token& stop) {
    for (Duration wait; sleep_unless_stopped(stop, wait); wait = minute) {
      Book book = open_book();
      tidy(book);
    }
  });
}

void Background::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
}

bool Background::is_healthy() const { return last_trouble_.load() + minute < system_time(); }

WorkerPlan Background::plan_for(std::string_view lane, const std::stop_token& stop) {
  return {.name = fmt::format("{} {}", process_name(), lane),
          .poll = service_.settings.poll,
          .rest = [stop](Duration time) { return sleep_unless_stopped(stop, time); },
          .report = log_job,
          .warn = [this](std::string_view message) { note_trouble(message); }};
}

void Background::keep_running(std::function<void(const std::stop_token&)> work) {
  threads_.emplace_back([this, work = std::move(work)](const std::stop_token& stop) {
    for (Duration wait; sleep_unless_stopped(stop, wait); wait = 2 * second) {
      try {
        work(stop);
      } catch (const std::exception& error) {
        note_trouble(error.what());
      }
    }
  });
}

void Background::note_trouble(std::string_view message) {
  last_trouble_ = system_time();
  log_message(Level::error, "worker_trouble", message);
}

}  // namespace clearday::server
