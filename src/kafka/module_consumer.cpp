#include "kafka/module.h"

namespace clearday::kafka {
namespace {

std::string bytes_of(const void* start, std::size_t size) {
  return size == 0 ? std::string() : std::string(static_cast<const char*>(start), size);
}

class RdConsumer final : public Consumer, public Connection {
 public:
  RdConsumer(const Client& client, Subscription subscription)
      : Connection(client), subscription_(std::move(subscription)) {
    const bool has_own_offsets = subscription_.start_of != nullptr;
    open(RD_KAFKA_CONSUMER,
         {{"session.timeout.ms", "10000"},
          {"fetch.wait.max.ms", "100"},
          {"fetch.queue.backoff.ms", "20"},
          {"topic.metadata.refresh.interval.ms", "30000"}},
         {{"group.id", subscription_.group},
          {"group.protocol", "classic"},
          {"partition.assignment.strategy", "roundrobin"},
          {"isolation.level", "read_committed"},
          {"enable.auto.commit", has_own_offsets ? "false" : "true"},
          {"enable.partition.eof", has_own_offsets ? "true" : "false"},
          {"auto.offset.reset", has_own_offsets ? "error" : "earliest"}},
         [](rd_kafka_conf_t* conf) {
           rd_kafka_conf_set_rebalance_cb(
               conf, [](rd_kafka_t*, rd_kafka_resp_err_t change, rd_kafka_topic_partition_list_t* list, void* self) {
                 static_cast<RdConsumer*>(static_cast<Connection*>(self))
                     ->assign(change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS ? list : nullptr);
               });
         });
    rd_kafka_poll_set_consumer(handle());
    const Partitions list(rd_kafka_topic_partition_list_new(0));
    for (const Place& place : subscription_.places)
      rd_kafka_topic_partition_list_add(list.get(), place.topic.c_str(), place.partition);
    if (subscription_.places.front().partition == Place::shared) {
      check(rd_kafka_subscribe(handle(), list.get()), "join " + subscription_.group);
    } else {
      assign(list.get());
    }
  }

  ~RdConsumer() override {
    subscription_.start_of = nullptr;
    // Closing calls back.
    rd_kafka_consumer_close(handle());
  }

  std::optional<Message> poll(Duration longest) override {
    const Owned<rd_kafka_message_t, rd_kafka_message_destroy> got(
        failure_ ? nullptr : rd_kafka_consumer_poll(handle(), static_cast<int>(longest.ns / millisecond.ns)));
    if (failure_) std::rethrow_exception(failure_);
    if (!got) return std::nullopt;
    Message message{.place = {got->rkt != nullptr ? rd_kafka_topic_name(got->rkt) : "", got->partition},
                    .offset = got->offset};
    switch (got->err) {
      case RD_KAFKA_RESP_ERR_NO_ERROR:
        message.sent.ns =
            std::clamp<std::int64_t>(rd_kafka_message_timestamp(got.get(), nullptr), 0, latest_ms) * millisecond.ns;
        message.key = bytes_of(got->key, got->key_len);
        message.value = bytes_of(got->payload, got->len);
        return message;
      case RD_KAFKA_RESP_ERR__PARTITION_EOF: message.is = Message::Is::end; return message;
      case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET: message.is = Message::Is::gap; return message;
      case RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED:
      case RD_KAFKA_RESP_ERR__TRANSPORT:
      case RD_KAFKA_RESP_ERR__TIMED_OUT:
      case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART: warn(rd_kafka_message_errstr(got.get())); return std::nullopt;
      // librdkafka goes on past what it cannot decompress, which would leave a hole.
      default:
        throw Error(Code::storage, "Kafka: cannot read {}: {}", message.place.topic,
                    rd_kafka_message_errstr(got.get()));
    }
  }

 private:
  static constexpr std::int64_t latest_ms = 9'000'000'000'000;

  /// With no list, it reads nothing. No exception may pass through librdkafka.
  void assign(rd_kafka_topic_partition_list_t* list) noexcept {
    try {
      std::vector<Place> places;
      for (int i = 0; list != nullptr && i < list->cnt; ++i) {
        rd_kafka_topic_partition_t& one = list->elems[i];
        places.emplace_back(one.topic, one.partition);
        if (!subscription_.start_of) continue;
        const std::int64_t start = subscription_.start_of(places.back());
        one.offset = start == 0 ? RD_KAFKA_OFFSET_BEGINNING : start;
      }
      if (subscription_.assigned) subscription_.assigned(places);
      check(rd_kafka_assign(handle(), list), "read its partitions");
    } catch (...) {
      failure_ = std::current_exception();
      rd_kafka_assign(handle(), nullptr);
    }
  }

  Subscription subscription_;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Consumer> make_consumer(const Client& client, Subscription subscription) {
  return std::make_unique<RdConsumer>(client, std::move(subscription));
}

}  // namespace clearday::kafka
