#pragma once

#include <librdkafka/rdkafka.h>

#include "core/error.h"
#include "kafka/kafka.h"

namespace clearday::kafka {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* object) const { Destroy(object); }
};
template <class T, auto Destroy>
using Owned = std::unique_ptr<T, Destroyer<Destroy>>;
using Partitions = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

inline constexpr int request_timeout_ms = 10'000;

void check(rd_kafka_resp_err_t error, std::string_view action);

/// A producer's or a consumer's connection to the brokers. Callbacks get it as their `opaque`.
class Connection {
 public:
  using Properties = std::map<std::string, std::string>;

  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

 protected:
  explicit Connection(Client client) : client_(std::move(client)) {}
  ~Connection() = default;

  /// The user's properties override the `usual` ones, and not the `fixed`.
  void open(rd_kafka_type_t type, Properties usual, Properties fixed, void (*set_callbacks)(rd_kafka_conf_t*));
  rd_kafka_t* handle() const { return handle_.get(); }

  /// Says the same at most once a minute.
  void warn(std::string_view trouble);

 private:
  Client client_;
  std::map<std::string, Instant> said_until_;
  Owned<rd_kafka_t, rd_kafka_destroy> handle_;
};

std::unique_ptr<Producer> make_producer(const Client& client);
std::unique_ptr<Consumer> make_consumer(const Client& client, Subscription subscription);

}  // namespace clearday::kafka
