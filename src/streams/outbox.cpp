#include "streams/outbox.h"

#include "core/json.h"
#include "corrections/corrections.h"
#include "daily/breaks.h"
#include "statements/stored.h"
#include "streams/dead_letters.h"
#include "streams/topics.h"

namespace clearday {
namespace {

constexpr int partitions = 12;
constexpr std::int64_t rows_per_flush = 10'000;
/// Of a dead letter's key or value, so that it stays under a broker's usual limit.
constexpr std::size_t most_copied_bytes = std::size_t{400} << 10;

std::vector<std::pair<const char*, std::string>> fields_of(const Break& one) {
  const auto remaining = one.remaining();
  const auto difference = remaining.find(one.currency());
  return {{"break", std::to_string(one.id)},
          {"day", to_string(one.item.day())},
          {"leg", one.item.leg},
          {"kind", std::string(one.kind())},
          {"key", excerpt(one.item.key, 1024)},
          {"currency", one.currency()},
          {"difference", to_string(difference != remaining.end() ? difference->second : Decimal{})}};
}

}  // namespace

Outbox::Outbox(Book& book, const KafkaPlan& kafka)
    : book_(book), kafka_(kafka), producer_(kafka::kafka_module().producer(kafka.client)) {
  for (const std::string& topic : {kafka.jobs_topic(), kafka.events_topic()}) producer_->make_topic(topic, partitions);
  producer_->make_topic(kafka.dead_letters_topic(), 1);
}

const Accounts& Outbox::accounts() {
  return accounts_ && accounts_->is_current() ? *accounts_ : accounts_.emplace(book_);
}

std::string Outbox::key_of(const Job& job) {
  if (job.kind == correction_job_kind) {
    const Transaction snapshot = book_.snapshot();
    const Correction correction = correction_numbered(book_.database(), std::stoll(job.detail));
    return correction.accounts.empty() ? correction.id : accounts()[correction.accounts.front()].id;
  }
  // That of a swap's shard is its run and number, and that of statements is the cut-off that its accounts share.
  return fmt::format("{} {}", job.kind, job.detail);
}

void Outbox::offer_jobs() {
  Database& database = book_.database();
  for (const std::span<const Job> jobs : jobs_to_offer(database, book_.now()) | std::views::chunk(rows_per_flush)) {
    for (const Job& job : jobs)
      producer_->send(kafka_.jobs_topic(), key_of(job),
                      to_text({{"book", book_.id()}, {"job", job.number}, {"kind", job.kind}}), {});
    producer_->flush();
    Transaction transaction(database, Transaction::Mode::write);
    for (const Job& job : jobs) mark_offered(database, job);
    transaction.commit();
  }
}

bool Outbox::publish() {
  struct Source {
    std::string_view table;
    std::string_view number;
    Sender send;
  };
  static constexpr std::array<Source, 5> sources = {{{"dead_letters", "seq", &Outbox::send_dead_letters},
                                                     {"correction_events", "seq", &Outbox::send_corrections},
                                                     {"breaks", "id", &Outbox::send_breaks},
                                                     {"break_events", "seq", &Outbox::send_reopened_breaks},
                                                     {"statements", "seq", &Outbox::send_statements}}};
  Database& database = book_.database();
  bool any = false;
  for (const auto& [table, number, send] : sources) {
    const auto published = [&] {
      return database.integer("SELECT published FROM outbox WHERE name = $1", {table}).value_or(0);
    };
    const std::int64_t after = published();
    const std::int64_t last = std::min(
        after + rows_per_flush, database.integer(fmt::format("SELECT max({}) FROM {}", number, table)).value_or(0));
    if (last <= after) continue;
    any = true;
    {
      const Transaction snapshot = book_.snapshot();
      (this->*send)(after, last);
    }
    producer_->flush();
    Transaction transaction(database, Transaction::Mode::write);
    database.upsert("outbox", 1, std::array<Value, 2>{table, std::max(last, published())});
    transaction.commit();
  }
  return any;
}

void Outbox::send_event(std::string_view type, std::string_view id, std::string_view key, const Fields& data) {
  Json event = {{"id", fmt::format("{}/{}", book_.id(), id)}, {"type", type}, {"book", book_.id()}};
  for (const auto& [name, text] : data) event["data"][name] = text;
  producer_->send(kafka_.events_topic(), key, to_text(event), {});
}

void Outbox::send_statements(std::int64_t after, std::int64_t last) {
  const Accounts& known = accounts();
  book_.database().query(fmt::format("{} WHERE seq > $1 AND seq <= $2 ORDER BY seq", select_statements), {after, last},
                         [&](const ResultRow& row) {
                           const Statement statement = statement_of(row);
                           const Account& account = known[statement.account];
                           const Currency& currency = account.currency;
                           send_event("statement.issued", fmt::format("statement/{}", statement.seq), account.id,
                                      {{"account", account.id},
                                       {"period", statement.period.name()},
                                       {"revision", std::to_string(statement.revision)},
                                       {"start", to_string(statement.bounds.start)},
                                       {"end", to_string(statement.bounds.end)},
                                       {"currency", currency.code},
                                       {"opening", currency.format(statement.opening)},
                                       {"credits", currency.format(statement.turnover.credits)},
                                       {"debits", currency.format(statement.turnover.debits)},
                                       {"closing", currency.format(statement.closing)}});
                         });
}

void Outbox::send_breaks(std::int64_t after, std::int64_t last) {
  for_each_break(book_.database(), "id > $1 AND id <= $2 ORDER BY id", {after, last}, [&](const Break& one) {
    send_event("break.opened", fmt::format("break/{}", one.id), std::to_string(one.id), fields_of(one));
  });
}

void Outbox::send_reopened_breaks(std::int64_t after, std::int64_t last) {
  book_.database().query(
      "SELECT seq, break FROM break_events WHERE seq > $1 AND seq <= $2 AND event IN ('came_back', 'reopened') ORDER "
      "BY seq",
      {after, last}, [&](const ResultRow& row) {
        const Break one = breaks_numbered(book_.database(), std::array{row.integer(1)}).front();
        send_event("break.opened", fmt::format("break/{}/{}", one.id, row.integer(0)), std::to_string(one.id),
                   fields_of(one));
      });
}

void Outbox::send_corrections(std::int64_t after, std::int64_t last) {
  book_.database().query(
      "SELECT e.seq, e.time, c.id, c.type, c.reason FROM correction_events e JOIN corrections c ON c.seq = "
      "e.correction "
      "WHERE e.seq > $1 AND e.seq <= $2 AND e.state = 'done' ORDER BY e.seq",
      {after, last}, [&](const ResultRow& row) {
        send_event("correction.done", fmt::format("correction/{}", row.integer(0)), row.text(2),
                   {{"correction", row.string(2)},
                    {"type", row.string(3)},
                    {"reason", row.string(4)},
                    {"time", to_string(row.instant(1))}});
      });
}

void Outbox::send_dead_letters(std::int64_t after, std::int64_t last) {
  for_each_dead_letter(book_.database(), false, {after, last - after}, [&](const DeadLetter& letter) {
    const kafka::Message& message = letter.message;
    producer_->send(kafka_.dead_letters_topic(), std::string_view(message.key).substr(0, most_copied_bytes),
                    std::string_view(message.value).substr(0, most_copied_bytes),
                    {{"clearday.book", book_.id()},
                     {"clearday.letter", std::to_string(letter.number)},
                     {"clearday.reason", letter.reason},
                     {"clearday.topic", message.place.topic},
                     {"clearday.partition", std::to_string(message.place.partition)},
                     {"clearday.offset", std::to_string(message.offset)}});
  });
}

void Outbox::mark_topics() {
  Database& database = book_.database();
  const Instant through =
      Instant{} + floor_divide((book_.now() - grace_setting.duration(database)).ns, minute.ns) * minute;
  for (const Topic& topic : topics_of(database)) {
    if (progress_of(database, topic.name).marked_through >= through) continue;
    const std::optional<kafka::TopicFacts> facts = producer_->describe(topic.name);
    if (!facts) continue;
    Transaction transaction(database, Transaction::Mode::write);
    // The book's offsets are of no use for a topic that was made again, until a reader has seen that.
    if (read_setting(database, topic_id_setting(topic.name)) == facts->id)
      record_mark(database, topic.name, through, facts->ends);
    transaction.commit();
  }
}

}  // namespace clearday
