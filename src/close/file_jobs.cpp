#include "close/reconcile_book.h"
#include "close/schedule.h"
#include "files/files.h"
#include "streams/records.h"

namespace clearday {
namespace {

/// A run now would only put the rows that have come in transit.
bool awaits_a_file(Book& book) {
  const Spec spec = book_spec(book.database());
  const FileList files(book.database());
  const Deliveries deliveries(book, spec, files);
  for (std::size_t source = 0; source < spec.sources.size() && !files.all().empty(); ++source) {
    if (deliveries.arrival(source, files.all().back().day, book.now()) == Arrival::awaited) return true;
  }
  return false;
}

std::optional<JobRequest> next_job(Book& book) {
  Database& database = book.database();
  const bool is_taking_files =
      std::ranges::any_of(open_jobs(database, "inbox"), [](const Job& job) { return job.state != JobState::dead; });
  if (is_taking_files) return std::nullopt;
  const std::string inbox = inbox_setting.read(database);
  if (!inbox.empty() && open_jobs(database, "inbox").empty() && has_ready_files(database, inbox))
    return JobRequest{.kind = "inbox", .detail = inbox};

  if ((last_seq(database, "source_files") == 0 && !has_waiting_records(database)) ||
      !open_jobs(database, "reconcile").empty())
    return std::nullopt;
  // Time alone turns rows in transit into breaks, and brings new entries of the ledger and topics' records.
  const std::string hourly = "reconcile " + to_string(book.now()).substr(0, 13);
  if (!database.integer("SELECT number FROM jobs WHERE id = $1", {hourly})) return JobRequest{hourly, "reconcile"};
  if (has_unreconciled_changes(database) && !awaits_a_file(book)) return JobRequest{.kind = "reconcile"};
  return std::nullopt;
}

}  // namespace

void enqueue_file_jobs(Book& book) {
  {
    const Transaction snapshot = book.snapshot();
    if (!next_job(book)) return;
  }
  Change change = book.change("schedule");
  if (const std::optional<JobRequest> job = next_job(book)) enqueue(change, *job);
  change.commit();
}

}  // namespace clearday
