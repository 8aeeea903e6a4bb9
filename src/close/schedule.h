// What the book does by itself: which jobs come due when, and how each kind is run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/period.h"
#include "jobs/worker.h"
#include "ledger/import.h"
#include "streams/topics.h"

namespace clearday {

inline constexpr std::array<std::string_view, 3> completeness_names = {"auto", "grace", "files"};
inline constexpr Setting complete_by_setting{"complete_by", "auto",
                                             "grace, or files to wait for import --complete-through; auto is files "
                                             "once any import has given that, unless a topic feeds the book",
                                             parse_choice_setting<completeness_names>};

/// For a book that is fed by files or topics, the instant before which it has all of that input.
std::optional<Instant> complete_by_input(Database& database, Feed feed);
/// The same for any book.
Instant input_complete_through(Database& database, Feed feed, Instant now);

struct TopicWait {
  std::string topic;
  Instant until;
};

/// The topics that the day needs, and that have not been read as far as its end. Inside a transaction.
std::vector<TopicWait> topics_behind(Book& book, Date day);

inline constexpr Setting daily_verify_setting{"daily_verify", "yes",
                                              "Whether a book that has users runs verify --propose each day",
                                              parse_choice_setting<no_and_yes>};

inline constexpr Setting swap_window_setting{"swap_window", "1h",
                                             "The time that a night's swap has. A run past 30% of it raises an alert",
                                             parse_duration_setting};
inline constexpr Setting break_surge_setting{
    "break_surge", "100", "A day with this many breaks, and three times the mean of the week before, raises an alert",
    parse_count_setting<1, 1'000'000'000>};

/// When a book that was made with no start was made. Nothing that ends before then is scheduled.
std::optional<Instant> scheduling_start(Book& book);

/// Refuses with Code::not_due until the positions are complete through the night's last cut-off.
void refuse_unless_positions_complete(Database& database, Date night, Instant complete_through);

/// Stores what is next due, so that a missed midnight is caught up and a doubled one fires once.
class Scheduler {
 public:
  struct Next {
    std::string kind;
    LocalDays days;
    Date day;
    /// When that day ends.
    Instant end;
  };

  void enqueue_due(Book& book);

  /// What is not enqueued yet, for each kind of job, zone and cut-off. Inside a transaction.
  std::vector<Next> upcoming(Book& book);

  /// Statements that end by this instant have all their input, and their swap.
  static Instant statements_ready_through(Book& book);

 private:
  class Pass;
  void learn_calendars(Book& book);

  std::pair<std::int64_t, std::int64_t> accounts_seen_;
  std::vector<LocalDays> calendars_;
};

/// Adds the scheduler and a handler for every kind of job.
WorkerPlan with_book_jobs(WorkerPlan plan);

/// Has a worker take what is in the inbox, and reconcile after any change and once an hour.
void enqueue_file_jobs(Book& book);

}  // namespace clearday
