#include "streams/topics.h"

#include "core/packed.h"

namespace clearday {
namespace {

constexpr std::size_t longest_name = 249;

void pack_map(std::string& out, const std::map<std::string, std::string>& texts) {
  pack(out, std::ssize(texts));
  for (const auto& [name, value] : texts) {
    pack_text(out, name);
    pack_text(out, value);
  }
}

void unpack_map(std::string_view& bytes, std::map<std::string, std::string>& texts) {
  for (std::int64_t left = unpack(bytes); left > 0 && !bytes.empty(); --left) {
    std::string& value = texts[std::string(unpack_text(bytes))];
    value = unpack_text(bytes);
  }
}

/// This is a stored format.
std::string packed(const Topic& topic) {
  std::string out;
  pack_map(out, topic.read);
  pack_map(out, topic.columns);
  for (const std::string* text : {&topic.source, &topic.time, &topic.sum, &topic.zone_column}) pack_text(out, *text);
  const Windowing& windows = topic.windowing;
  for (const std::int64_t ns : {windows.size.value_or(Duration{}).ns, windows.origin.ns, windows.cutoff.ns})
    pack(out, ns);
  pack_as_number(out, windows.unit);
  for (const std::string& part : topic.key) pack_text(out, part);
  return out;
}

void unpack_into(Topic& topic, std::string_view bytes) {
  unpack_map(bytes, topic.read);
  unpack_map(bytes, topic.columns);
  for (std::string* text : {&topic.source, &topic.time, &topic.sum, &topic.zone_column}) *text = unpack_text(bytes);
  Windowing& windows = topic.windowing;
  if (const Duration size{unpack(bytes)}; size > Duration{}) windows.size = size;
  windows.origin.ns = unpack(bytes);
  windows.cutoff.ns = unpack(bytes);
  windows.unit = unpack_as<CalendarUnit>(bytes);
  while (!bytes.empty()) topic.key.emplace_back(unpack_text(bytes));
}

struct Known {
  Topic topic;
  bool is_removed = false;
};

std::map<std::string, Known> every_topic(Database& database) {
  std::map<std::string, Known> known;
  database.query("SELECT seq, name, feed, settings FROM topics ORDER BY seq", {}, [&](const ResultRow& row) {
    Known& one = known[row.string(1)];
    one.is_removed = row.text(2).empty();
    if (one.is_removed) return;
    one.topic = {.name = row.string(1),
                 .feed = parsed_or_refuse(parse_enum<TopicFeed>(row.text(2), topic_feed_names), "the topic's feed",
                                          row.text(2), Code::storage),
                 .first_seq = one.topic.first_seq > 0 ? one.topic.first_seq : row.integer(0)};
    unpack_into(one.topic, row.text(3));
  });
  return known;
}

void check_name(const std::string& name) {
  const auto is_allowed = [](char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '_' || c == '-'; };
  if (name.empty() || name.size() > longest_name || !std::ranges::all_of(name, is_allowed))
    throw Error(Code::bad_usage, "\"{}\" is not a topic's name, which has only letters, digits, '.', '_' and '-'",
                excerpt(name));
}

}  // namespace

std::vector<Topic> topics_of(Database& database) {
  std::vector<Topic> topics;
  for (auto& [name, known] : every_topic(database)) {
    if (!known.is_removed) topics.push_back(std::move(known.topic));
  }
  return topics;
}

Topic topic_named(Database& database, std::string_view name) {
  for (Topic& topic : topics_of(database)) {
    if (topic.name == name) return std::move(topic);
  }
  throw Error(Code::not_found, "the book reads no topic \"{}\"; see clearday topics list", excerpt(name));
}

bool add_topic(Book& book, const Topic& topic) {
  check_name(topic.name);
  ReadOptions().with(topic.read);
  Change change = book.change("topics add " + topic.name, Role::admin);
  Database& database = change.database();
  if (topic.feed == TopicFeed::records) {
    const Spec spec = book_spec(database);
    if (spec.sources[source_named(spec, topic.source)].role == SourceRole::ledger)
      throw Error(Code::bad_usage, "source {} is the ledger; send its entries as transfers", topic.source);
  }
  const std::string settings = packed(topic);
  if (const Known before = every_topic(database)[topic.name]; before.topic.first_seq > 0) {
    const bool is_same = before.topic.feed == topic.feed && packed(before.topic) == settings;
    if (is_same && !before.is_removed) return false;
    const bool goes_elsewhere =
        before.topic.feed != topic.feed || before.topic.source != topic.source || topic.feed == TopicFeed::windows;
    if (!is_same && goes_elsewhere && !read_offsets(database, topic.name).empty())
      throw Error(Code::conflict, "{} has been read into {} with other options, which cannot change; use a new topic",
                  topic.name, name_among(before.topic.feed, topic_feed_names));
  }
  change.append("topics", {topic.name, name_among(topic.feed, topic_feed_names), Value(settings, Value::Type::blob)});
  change.commit();
  return true;
}

bool remove_topic(Book& book, const std::string& name) {
  Change change = book.change("topics remove " + excerpt(name), Role::admin);
  if (every_topic(change.database())[name].is_removed) return false;
  topic_named(change.database(), name);
  change.append("topics", {name, "", Value("", Value::Type::blob)});
  change.commit();
  return true;
}

Offsets read_offsets(Database& database, std::string_view topic) {
  Offsets offsets;
  database.query("SELECT part, next_offset FROM topic_offsets WHERE topic = $1", {topic},
                 [&](const ResultRow& row) { offsets[static_cast<std::int32_t>(row.integer(0))] = row.integer(1); });
  return offsets;
}

void write_offsets(Database& database, std::string_view topic, const Offsets& offsets) {
  Rows rows;
  for (const auto& [partition, next] : offsets) rows.add({topic, partition, next});
  database.upsert("topic_offsets", 2, rows.values());
}

TopicProgress progress_of(Database& database, std::string_view topic) {
  Offsets offsets = read_offsets(database, topic);
  TopicProgress progress;
  database.query("SELECT through, ends FROM topic_marks WHERE topic = $1 ORDER BY through", {topic},
                 [&](const ResultRow& row) {
                   progress.marked_through = row.instant(0);
                   progress.lag = 0;
                   std::string_view ends = row.text(1);
                   for (std::int32_t partition = 0; !ends.empty(); ++partition)
                     progress.lag += std::max<std::int64_t>(0, unpack(ends) - offsets[partition]);
                   if (progress.lag == 0) progress.complete_through = progress.marked_through;
                 });
  return progress;
}

void record_mark(Database& database, std::string_view topic, Instant through, std::span<const std::int64_t> ends) {
  const TopicProgress before = progress_of(database, topic);
  if (through <= before.marked_through) return;
  std::string bytes;
  for (const std::int64_t end : ends) pack(bytes, end);
  database.execute("DELETE FROM topic_marks WHERE topic = $1 AND through < $2", {topic, before.complete_through});
  database.execute("INSERT INTO topic_marks VALUES ($1, $2, $3)", {topic, through, Value(bytes, Value::Type::blob)});
}

void forget_progress(Database& database, std::string_view topic) {
  for (const char* table : {"topic_marks", "topic_offsets"})
    database.execute(fmt::format("DELETE FROM {} WHERE topic = $1", table), {topic});
}

std::optional<Instant> topics_complete_through(Database& database, TopicFeed feed) {
  std::optional<Instant> least;
  for (const Topic& topic : topics_of(database)) {
    if (topic.feed != feed) continue;
    const Instant through = progress_of(database, topic.name).complete_through;
    least = std::min(least.value_or(through), through);
  }
  return least;
}

}  // namespace clearday
