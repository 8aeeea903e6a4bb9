#include "streams/feeds.h"

#include "swap/swap.h"

namespace clearday {
namespace {

/// Why the topic does not take it, or nothing.
std::optional<std::string> objection(const Topic& topic, const kafka::Message& message, RowChange::Is is) {
  using enum RowChange::Is;
  if (is == row || is == insert) return std::nullopt;
  const std::string_view what = is == update ? "an update" : "a deletion";
  if (topic.feed == TopicFeed::records) {
    if (!message.key.empty()) return std::nullopt;
    return fmt::format("the message is {} with no key; give its table a primary key", what);
  }
  return fmt::format("the message is {}, and {} never change; {}", what,
                     topic.feed == TopicFeed::transfers ? "transfers" : "events",
                     topic.feed == TopicFeed::transfers ? "propose a correction" : "send a new one");
}

}  // namespace

std::vector<std::string> fields_of(TopicFeed feed) {
  ImportColumns columns = feed == TopicFeed::transfers ? columns_of(EntryFile::transfers) : position_event_columns();
  columns.needed.append_range(columns.optional);
  return columns.needed;
}

void Feeder::feed(const Topic& topic, std::span<const kafka::Message> messages, const Finish& finish) {
  std::map<const kafka::Message*, std::string> problems;
  const auto follows_its_deletion = [&](const kafka::Message& message) {
    const auto earlier = std::ranges::find(problems | std::views::reverse, message.place,
                                           [](const auto& bad) { return bad.first->place; });
    std::string value;
    if (earlier.base() == problems.begin()) {
      value = dead_letter_before(book_.database(), message);
    } else if (earlier->first->key == message.key) {
      value = earlier->first->value;
    }
    return decoder_.decode(value).value_or(RowChange{}).is == RowChange::Is::deletion;
  };
  std::deque<std::string> fields;
  FedRows fed{topic, {}, {}, {.columns = topic.columns, .has_every_column = topic.feed != TopicFeed::records}};
  fed.rows.pass_on = [&](std::uint32_t line, std::string_view why) {
    problems.try_emplace(fed.messages.at(line - 1), why);
  };
  for (const kafka::Message& message : messages) {
    Parsed<RowChange> change = decoder_.decode(message.value);
    if (!change) {
      problems[&message] = "the message " + change.error();
    } else if (std::optional<std::string> why = objection(topic, message, change->is)) {
      // Debezium sends a tombstone after each deletion, which is a dead letter already.
      const bool is_an_echo = change->is == RowChange::Is::tombstone && follows_its_deletion(message);
      if (!is_an_echo) problems[&message] = *std::move(why);
    } else {
      fed.messages.push_back(&message);
      fed.changes.push_back(change->is);
      fed.rows.rows.emplace_back(fields.emplace_back(std::move(change->fields)));
    }
  }

  const auto last_word = [&](Change& change) {
    std::vector<DeadLetter> bad;
    for (const auto& [message, why] : problems) bad.push_back({.message = *message, .reason = why});
    finish(change, bad);
  };
  if (topic.feed == TopicFeed::position_events && !fed.messages.empty()) {
    import_position_events(book_, {.path = topic.name,
                                   .options = fed.options(),
                                   .rows = fed.rows.table(),
                                   .pass_on = fed.rows.pass_on,
                                   .finish = last_word});
    return;
  }
  try {
    Change change = book_.change("read " + topic.name);
    if (topic.feed == TopicFeed::transfers) {
      if (!writer_ || !writer_->is_current()) writer_.emplace(book_);
      post_transfers(change, *writer_, fed);
    }
    if (topic.feed == TopicFeed::records) keep_records(book_, change, fed);
    if (topic.feed == TopicFeed::windows) add_to_windows(change, fed);
    last_word(change);
    change.commit();
  } catch (...) {
    writer_.reset();
    throw;
  }
}

}  // namespace clearday
