// A worker that has Kafka: it reads the book's topics, publishes the outbox, and takes the jobs that it is offered.
#pragma once

#include "jobs/worker.h"
#include "kafka/kafka.h"

namespace clearday {

struct KafkaPlan {
  kafka::Client client;
  /// Starts the names of the book's own topics and consumer groups.
  std::string prefix;

  std::string jobs_topic() const { return prefix + ".jobs"; }
  std::string events_topic() const { return prefix + ".events"; }
  std::string dead_letters_topic() const { return prefix + ".dead-letters"; }
  std::string group(const Book& book, std::string_view purpose) const {
    return fmt::format("{}.{}.{}", prefix, purpose, book.id());
  }
};

/// With `until_idle`, it reads the topics to their present ends, does the jobs that are due, and publishes.
void run_kafka_worker(const Book& book, WorkerPlan plan, const KafkaPlan& kafka);

}  // namespace clearday
