// Kafka, through a module that is loaded on first use. Failures have Code::storage.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "core/time.h"

namespace clearday::kafka {

struct Client {
  /// librdkafka's, such as bootstrap.servers and those of TLS and SASL.
  std::map<std::string, std::string> properties;
  /// Told of each trouble that the client outlives. Any thread may call it.
  std::function<void(std::string_view)> warn;
};

/// From lines of name=value.
std::map<std::string, std::string> read_properties(const Path& path);

struct Place {
  /// In the place of a partition: those that the group gives this consumer.
  static constexpr std::int32_t shared = -1;

  std::string topic;
  std::int32_t partition = 0;

  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Message {
  enum class Is : std::uint8_t {
    message,
    /// The partition has nothing before `offset` that was not delivered.
    end,
    /// The offset that was to be read next is not in the partition.
    gap,
  };

  Is is = Is::message;
  Place place;
  std::int64_t offset = 0;
  Instant sent;
  std::string key;
  /// Empty for a tombstone.
  std::string value;
};

struct Subscription {
  std::string group;
  /// At least one. Either all are shared, or none is and it never joins the group.
  std::vector<Place> places;
  /// Where to read a partition from, or zero for its start. With none, the group keeps the offsets.
  std::function<std::int64_t(const Place&)> start_of;
  /// Told of all that it reads, at each change.
  std::function<void(const std::vector<Place>&)> assigned;
};

/// For one thread. It sees only committed transactions.
class Consumer {
 public:
  virtual ~Consumer() = default;
  virtual std::optional<Message> poll(Duration longest) = 0;
};

struct TopicFacts {
  /// A topic that is made again under its name has another.
  std::string id;
  /// These two are by partition. An end is the offset of the next message to be written.
  std::vector<std::int64_t> starts;
  std::vector<std::int64_t> ends;
};

using Headers = std::vector<std::pair<std::string, std::string>>;

/// For one thread.
class Producer {
 public:
  virtual ~Producer() = default;

  virtual void send(const std::string& topic, std::string_view key, std::string_view value, const Headers& headers) = 0;
  /// Returns once all the in-sync replicas have all that was sent.
  virtual void flush() = 0;

  /// Unless it is there.
  virtual void make_topic(const std::string& topic, int partitions) = 0;
  /// Nothing if there is no such topic.
  virtual std::optional<TopicFacts> describe(const std::string& topic) = 0;
};

class KafkaModule {
 public:
  virtual ~KafkaModule() = default;

  /// These two refuse a property that librdkafka does not take.
  virtual std::unique_ptr<Producer> producer(const Client& client) const = 0;
  virtual std::unique_ptr<Consumer> consumer(const Client& client, Subscription subscription) const = 0;
};

const KafkaModule& kafka_module();

}  // namespace clearday::kafka
