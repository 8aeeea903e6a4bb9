#include "streams/dead_letters.h"

#include "streams/feeds.h"

namespace clearday {
namespace {

constexpr std::string_view select_letters =
    "SELECT d.seq, d.topic, d.part, d.at_offset, d.time, d.key, d.value, d.reason, coalesce(r.state, 'open'), r.note "
    "FROM dead_letters d LEFT JOIN dead_letter_resolutions r ON r.letter = d.seq";

DeadLetter letter_in(const ResultRow& row) {
  return {row.integer(0),
          {.place = {row.string(1), static_cast<std::int32_t>(row.integer(2))},
           .offset = row.integer(3),
           .sent = row.instant(4),
           .key = row.string(5),
           .value = row.string(6)},
          row.string(7),
          row.string(8),
          row.string(9)};
}

}  // namespace

void record_dead_letters(Change& change, std::span<const DeadLetter> letters) {
  if (letters.empty()) return;
  Journal journal(change, "dead_letters");
  for (const DeadLetter& letter : letters) {
    const kafka::Message& message = letter.message;
    journal.append({message.place.topic, message.place.partition, message.offset, message.sent, letter.reason,
                    Value(message.key, Value::Type::blob), Value(message.value, Value::Type::blob)});
  }
  journal.finish();
}

void for_each_dead_letter(Database& database, bool only_open, const Page& page,
                          const std::function<void(const DeadLetter&)>& visit) {
  database.scan(fmt::format("{} WHERE {}{}", select_letters, only_open ? "r.seq IS NULL AND " : "", page.sql("d.seq")),
                {}, [&](const ResultRow& row) { visit(letter_in(row)); });
}

DeadLetter dead_letter_numbered(Database& database, std::int64_t number) {
  DeadLetter letter;
  database.query(fmt::format("{} WHERE d.seq = $1", select_letters), {number},
                 [&](const ResultRow& row) { letter = letter_in(row); });
  if (letter.number == 0) throw Error(Code::not_found, "there is no dead letter {}", number);
  return letter;
}

std::int64_t count_open_dead_letters(Database& database) {
  return last_seq(database, "dead_letters") - last_seq(database, "dead_letter_resolutions");
}

std::string dead_letter_before(Database& database, const kafka::Message& message) {
  std::string value;
  database.query("SELECT key, value FROM dead_letters WHERE topic = $1 AND part = $2 ORDER BY at_offset DESC LIMIT 1",
                 {message.place.topic, message.place.partition},
                 [&](const ResultRow& row) { value = row.text(0) == message.key ? row.text(1) : ""; });
  return value;
}

std::uint64_t resolve_dead_letters(Book& book, std::span<const std::int64_t> numbers, const std::string& note) {
  if (trimmed(note).empty()) throw Error(Code::bad_usage, "--reason is empty; say what was done about them");
  Change change = book.change("dead-letters resolve");
  std::set<std::int64_t> open;
  for (const std::int64_t number : numbers) {
    if (dead_letter_numbered(change.database(), number).state == "open") open.insert(number);
  }
  Journal resolutions(change, "dead_letter_resolutions");
  for (const std::int64_t number : open) resolutions.append({number, "resolved", note});
  resolutions.finish();
  change.commit();
  return open.size();
}

bool retry_dead_letter(Book& book, std::int64_t number) {
  const DeadLetter letter = dead_letter_numbered(book.database(), number);
  if (letter.state == "taken") return false;
  if (letter.message.value.empty()) throw Error(Code::conflict, "dead letter {} holds no message; resolve it", number);
  const Topic topic = topic_named(book.database(), letter.message.place.topic);
  if (topic.feed == TopicFeed::records &&
      MessageDecoder().decode(letter.message.value).value_or(RowChange{}).is != RowChange::Is::row)
    throw Error(Code::conflict,
                "dead letter {} is a change that later ones may have overtaken; send its row again, and resolve it",
                number);
  Feeder(book).feed(topic, {&letter.message, 1}, [&](Change& change, std::span<const DeadLetter> still_bad) {
    if (const std::string state = dead_letter_numbered(change.database(), number).state; state != "open")
      throw Error(Code::stale, "dead letter {} is already {}", number, state);
    if (!still_bad.empty())
      throw Error(Code::missing_input, "dead letter {} still cannot be taken: {}", number, still_bad.front().reason);
    change.append("dead_letter_resolutions", {number, "taken", ""});
  });
  return true;
}

}  // namespace clearday
