// Takes messages into the book, each once. Any number may read one partition at a time: only one of them commits.
#pragma once

#include <stop_token>

#include "streams/feeds.h"
#include "streams/kafka_worker.h"

namespace clearday {

class TopicReader {
 public:
  TopicReader(Book& book, const KafkaPlan& kafka);

  /// These two return early if they must start over, as when the book's topics change.
  /// Its share of the partitions, until it is stopped.
  void follow(const std::stop_token& stop);
  /// Every partition, to where it ends now. False if it must start over.
  bool catch_up();

 private:
  struct Batch {
    std::vector<kafka::Message> messages;
    /// Where each partition that has ended does so.
    Offsets ends;
  };

  /// Gives the topics' ends. One that is not there is passed over, unless it `is_needed`.
  std::map<kafka::Place, std::int64_t> check_topics(bool is_needed);
  void subscribe(std::vector<kafka::Place> places);
  /// False if it must start over.
  bool read_a_batch();
  void take(const Topic& topic, std::span<kafka::Message> messages, const Offsets& ends);
  void commit(const Topic& topic, std::span<const kafka::Message> messages, const Offsets& from, const Offsets& to,
              const std::optional<std::string>& refusal);
  void pass_over_gap(const kafka::Place& place);
  /// Fails if the book has gone back, as after a restore, since the consumer is then ahead of it.
  Offsets stored_offsets(const std::string& topic);

  Book& book_;
  const KafkaPlan& kafka_;
  Feeder feeder_{book_};
  std::int64_t version_;
  std::vector<Topic> topics_;
  std::map<std::string, Offsets> seen_;
  std::unique_ptr<kafka::Producer> admin_;
  std::unique_ptr<kafka::Consumer> consumer_;
};

}  // namespace clearday
