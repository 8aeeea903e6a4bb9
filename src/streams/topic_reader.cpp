#include "streams/topic_reader.h"

#include "store/settings.h"

namespace clearday {
namespace {

using kafka::Message;

constexpr std::size_t most_messages = 32'768;
constexpr std::size_t most_bytes = std::size_t{32} << 20;
constexpr Duration longest_wait = 200 * millisecond;
constexpr std::size_t batches_between_checks = 50;
constexpr int most_silent_batches = 150;

/// The others say nothing about any one message.
bool may_be_a_messages_fault(Code code) {
  using enum Code;
  return std::ranges::contains(std::array{bad_rows, over_limit, overflow, conflict, below_floor, locked}, code);
}

}  // namespace

TopicReader::TopicReader(Book& book, const KafkaPlan& kafka)
    : book_(book),
      kafka_(kafka),
      version_(last_seq(book.database(), "topics")),
      topics_(topics_of(book.database())),
      admin_(kafka::kafka_module().producer(kafka.client)) {}

void TopicReader::follow(const std::stop_token& stop) {
  if (topics_.empty()) return;
  const auto found = [&] {
    std::set<kafka::Place> places;
    for (const kafka::Place& place : check_topics(false) | std::views::keys)
      places.emplace(place.topic, kafka::Place::shared);
    return places;
  };
  const std::set<kafka::Place> places = found();
  if (places.empty()) throw Error(Code::missing_input, "Kafka has no topic {}", topics_.front().name);
  subscribe({places.begin(), places.end()});
  for (std::size_t batches = 1; !stop.stop_requested() && read_a_batch(); ++batches) {
    if (batches % batches_between_checks == 0 && found() != places) return;
  }
}

bool TopicReader::catch_up() {
  if (topics_.empty()) return true;
  const std::map<kafka::Place, std::int64_t> ends = check_topics(true);
  subscribe(ends | std::views::keys | std::ranges::to<std::vector>());
  const auto is_behind = [&](const auto& end) { return seen_[end.first.topic][end.first.partition] < end.second; };
  for (int silent = 0; std::ranges::any_of(ends, is_behind);) {
    const std::map<std::string, Offsets> before = seen_;
    if (!read_a_batch()) return false;
    silent = seen_ == before ? silent + 1 : 0;
    if (silent == most_silent_batches)
      throw Error(Code::storage, "Kafka: {} cannot be read to its end; a broker may be down, or a transaction open",
                  std::ranges::find_if(ends, is_behind)->first.topic);
  }
  return true;
}

std::map<kafka::Place, std::int64_t> TopicReader::check_topics(bool is_needed) {
  std::map<kafka::Place, std::int64_t> ends;
  for (const Topic& topic : topics_) {
    const std::optional<kafka::TopicFacts> facts = admin_->describe(topic.name);
    if (!facts && is_needed)
      throw Error(Code::missing_input, "Kafka has no topic {}; make it, or remove it from the book", topic.name);
    if (!facts) continue;
    for (const auto [partition, end] : std::views::enumerate(facts->ends))
      ends[{topic.name, static_cast<std::int32_t>(partition)}] = end;
    const std::string setting = topic_id_setting(topic.name);
    if (read_setting(book_.database(), setting) == facts->id) continue;
    Change change = book_.change("read " + topic.name);
    const bool was_known = read_setting(change.database(), setting).has_value();
    if (write_setting(change, setting, facts->id) && was_known) {
      forget_progress(change.database(), topic.name);
      const DeadLetter notice{.message = {.place = {topic.name}, .sent = change.now()},
                              .reason =
                                  "the topic was deleted and made again, and is read from its start; check that the "
                                  "old one had been read to its end"};
      record_dead_letters(change, {&notice, 1});
    }
    change.commit();
  }
  return ends;
}

void TopicReader::subscribe(std::vector<kafka::Place> places) {
  const auto start_of = [this](const kafka::Place& place) { return stored_offsets(place.topic)[place.partition]; };
  consumer_ =
      kafka::kafka_module().consumer(kafka_.client, {kafka_.group(book_, "topics"), std::move(places), start_of});
}

Offsets TopicReader::stored_offsets(const std::string& topic) {
  Offsets stored = read_offsets(book_.database(), topic);
  for (const auto& [partition, next] : seen_[topic]) {
    if (stored[partition] < next)
      throw Error(Code::storage, "the book has gone back to offset {} of {}/{}", stored[partition], topic, partition);
  }
  return seen_[topic] = stored;
}

bool TopicReader::read_a_batch() {
  std::map<std::string, Batch> batches;
  std::optional<kafka::Place> gap;
  std::size_t bytes = 0;
  for (std::size_t count = 0; count < most_messages && bytes < most_bytes && !gap; ++count) {
    std::optional<Message> message = consumer_->poll(count == 0 ? longest_wait : 2 * millisecond);
    if (!message) break;
    bytes += message->value.size();
    Batch& batch = batches[message->place.topic];
    if (message->is == Message::Is::gap) gap = message->place;
    if (message->is == Message::Is::end) batch.ends[message->place.partition] = message->offset;
    if (message->is == Message::Is::message) batch.messages.push_back(*std::move(message));
  }
  if (last_seq(book_.database(), "topics") != version_) return false;
  for (const Topic& topic : topics_) {
    if (batches.contains(topic.name)) take(topic, batches[topic.name].messages, batches[topic.name].ends);
  }
  if (gap) pass_over_gap(*gap);
  return !gap;
}

void TopicReader::take(const Topic& topic, std::span<Message> messages, const Offsets& ends) {
  const Offsets from = stored_offsets(topic.name);
  Offsets to = from;
  // After a rebalance, some have been taken by another worker, or come twice.
  messages = messages.first(messages.size() - std::ranges::remove_if(messages, [&](const Message& message) {
                                                std::int64_t& next = to[message.place.partition];
                                                return std::exchange(next, std::max(next, message.offset + 1)) >
                                                       message.offset;
                                              }).size());
  bool has_moved = !messages.empty();
  for (const auto& [partition, end] : ends) {
    has_moved = has_moved || end > to[partition];
    to[partition] = std::max(to[partition], end);
  }
  if (!has_moved) return;
  try {
    commit(topic, messages, from, to, std::nullopt);
  } catch (const Error& error) {
    if (error.code() == Code::stale) {
      take(topic, messages, ends);
    } else if (!may_be_a_messages_fault(error.code())) {
      throw;
    } else if (messages.size() > 1) {
      take(topic, messages.first(messages.size() / 2), {});
      take(topic, messages.subspan(messages.size() / 2), ends);
    } else {
      commit(topic, messages, from, to, error.what());
    }
  }
}

void TopicReader::commit(const Topic& topic, std::span<const Message> messages, const Offsets& from, const Offsets& to,
                         const std::optional<std::string>& refusal) {
  Offsets moved = to;
  std::erase_if(moved,
                [&](const auto& one) { return one.second == (from.contains(one.first) ? from.at(one.first) : 0); });
  const auto finish = [&](Change& change, std::span<const DeadLetter> bad) {
    Offsets stored = read_offsets(change.database(), topic.name);
    for (const std::int32_t partition : moved | std::views::keys) {
      if (stored[partition] != (from.contains(partition) ? from.at(partition) : 0))
        throw Error(Code::stale, "another worker has read {} meanwhile", topic.name);
    }
    write_offsets(change.database(), topic.name, moved);
    record_dead_letters(change, bad);
  };
  if (refusal || messages.empty()) {
    std::vector<DeadLetter> bad;
    for (const Message& message : messages) bad.push_back({.message = message, .reason = refusal.value_or("")});
    Change change = book_.change("read " + topic.name);
    finish(change, bad);
    change.commit();
  } else {
    feeder_.feed(topic, messages, finish);
  }
  seen_[topic.name] = to;
}

void TopicReader::pass_over_gap(const kafka::Place& place) {
  check_topics(true);
  const kafka::TopicFacts facts = admin_->describe(place.topic).value_or(kafka::TopicFacts{});
  const auto partition = static_cast<std::size_t>(place.partition);
  if (partition >= facts.ends.size()) return;
  Change change = book_.change("read " + place.topic);
  const std::int64_t next = read_offsets(change.database(), place.topic)[place.partition];
  const std::int64_t resumed = std::clamp(next, facts.starts[partition], facts.ends[partition]);
  if (resumed == next) return;
  const DeadLetter notice{
      .message = {.place = place, .offset = next, .sent = change.now()},
      .reason = resumed > next ? fmt::format("offsets {} to {} were deleted before they were read; send them again",
                                             next, resumed - 1)
                               : fmt::format("the partition has lost its offsets from {} on, which the book had read; "
                                             "check what was written since",
                                             resumed)};
  record_dead_letters(change, {&notice, 1});
  write_offsets(change.database(), place.topic, {{place.partition, resumed}});
  change.commit();
}

}  // namespace clearday
