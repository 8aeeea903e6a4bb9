// What the book tells Kafka. Its own tables are the outbox: each row is published after it commits, at least once.
#pragma once

#include "ledger/accounts.h"
#include "streams/kafka_worker.h"

namespace clearday {

class Outbox {
 public:
  /// Makes the book's own topics, unless they are there.
  Outbox(Book& book, const KafkaPlan& kafka);

  void offer_jobs();
  /// Some of the events and dead letters that are new. False if there were none.
  bool publish();
  /// Marks each topic once the grace after a whole minute has passed, since any such minute may be a cut-off.
  void mark_topics();

 private:
  /// For the rows that are numbered after one, and up to another.
  using Sender = void (Outbox::*)(std::int64_t after, std::int64_t last);
  void send_statements(std::int64_t after, std::int64_t last);
  void send_breaks(std::int64_t after, std::int64_t last);
  void send_reopened_breaks(std::int64_t after, std::int64_t last);
  void send_corrections(std::int64_t after, std::int64_t last);
  void send_dead_letters(std::int64_t after, std::int64_t last);

  using Fields = std::vector<std::pair<const char*, std::string>>;
  void send_event(std::string_view type, std::string_view id, std::string_view key, const Fields& data);
  std::string key_of(const Job& job);
  const Accounts& accounts();

  Book& book_;
  const KafkaPlan& kafka_;
  std::unique_ptr<kafka::Producer> producer_;
  std::optional<Accounts> accounts_;
};

}  // namespace clearday
