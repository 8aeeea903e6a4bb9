// Start here. The Kafka topics that a book reads, and how far it has read them.
//
// Offsets are rows of the book, and commit with their messages' effects. A mark holds each partition's end offset, as
// seen once an instant and the grace after it had passed. When the offsets reach it, the topic is complete through that
// instant, so an idle partition holds nothing up.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "files/file_list.h"
#include "store/settings.h"
#include "windows/windowing.h"

namespace clearday {

inline constexpr Setting grace_setting{"grace", "15m", "How long after a period's end its input counts as complete",
                                       parse_duration_setting};

enum class TopicFeed : std::uint8_t { transfers, position_events, records, windows };
inline constexpr std::array<std::string_view, 4> topic_feed_names = {"transfers", "position-events", "records",
                                                                     "windows"};

struct Topic {
  std::string name;
  TopicFeed feed = TopicFeed::transfers;
  ReadSettings read;
  /// For transfers and position events: from a field's name to the messages' name for it.
  std::map<std::string, std::string> columns;
  /// For records.
  std::string source;
  /// The rest are for windows. See EventSpec.
  Windowing windowing;
  std::string time;
  std::vector<std::string> key;
  std::string sum;
  std::string zone_column;

  /// Of the row that first named it.
  std::int64_t first_seq = 0;
};

/// Those that `columns` may name, for transfers or position events.
std::vector<std::string> fields_of(TopicFeed feed);

/// In the order of their names.
std::vector<Topic> topics_of(Database& database);
/// Refuses with Code::not_found.
Topic topic_named(Database& database, std::string_view name);

/// False if it was there just so. One that was read before goes on where it was, and may change only how it is read.
bool add_topic(Book& book, const Topic& topic);
/// False if it was removed before.
bool remove_topic(Book& book, const std::string& name);

/// By partition: the offset of the next message to take.
using Offsets = std::map<std::int32_t, std::int64_t>;

Offsets read_offsets(Database& database, std::string_view topic);
void write_offsets(Database& database, std::string_view topic, const Offsets& offsets);

struct TopicProgress {
  /// The book has every message that was written by then, or within the grace after it.
  Instant complete_through = no_time;
  /// The latest mark's.
  Instant marked_through = no_time;
  /// How many offsets it is behind that mark.
  std::int64_t lag = 0;
};

TopicProgress progress_of(Database& database, std::string_view topic);
/// Inside a write transaction. `ends` is by partition.
void record_mark(Database& database, std::string_view topic, Instant through, std::span<const std::int64_t> ends);
/// Inside a write transaction, for a topic that was made again under its name.
void forget_progress(Database& database, std::string_view topic);

/// The id that Kafka had for the topic whose offsets the book holds.
inline std::string topic_id_setting(const std::string& topic) { return "topic_id " + topic; }

/// The least of those of the feed's topics, or nothing if it has none.
std::optional<Instant> topics_complete_through(Database& database, TopicFeed feed);

}  // namespace clearday
