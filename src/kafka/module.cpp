#include "kafka/module.h"

#include "core/machine.h"

namespace clearday::kafka {
namespace {

class Module final : public KafkaModule {
 public:
  std::unique_ptr<Producer> producer(const Client& client) const override { return make_producer(client); }
  std::unique_ptr<Consumer> consumer(const Client& client, Subscription subscription) const override {
    return make_consumer(client, std::move(subscription));
  }
};

}  // namespace

void check(rd_kafka_resp_err_t error, std::string_view action) {
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw Error(Code::storage, "Kafka: cannot {}: {}", action, rd_kafka_err2str(error));
}

void Connection::open(rd_kafka_type_t type, Properties usual, Properties fixed,
                      void (*set_callbacks)(rd_kafka_conf_t*)) {
  usual.insert({{"client.id", "clearday"}, {"enable.metrics.push", "false"}, {"reconnect.backoff.max.ms", "2000"}});
  fixed.insert_range(client_.properties);
  fixed.merge(usual);
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  std::array<char, 512> why{};
  for (const auto& [name, value] : fixed) {
    if (rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), why.data(), why.size()) != RD_KAFKA_CONF_OK)
      throw Error(Code::bad_usage, "Kafka's settings: {}", why.data());
  }
  rd_kafka_conf_set_opaque(conf.get(), this);
  // Its log repeats what the errors say.
  if (!fixed.contains("debug")) rd_kafka_conf_set_log_cb(conf.get(), nullptr);
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int, const char* reason, void* self) {
    static_cast<Connection*>(self)->warn(reason);
  });
  set_callbacks(conf.get());
  handle_.reset(rd_kafka_new(type, conf.get(), why.data(), why.size()));
  if (!handle_) throw Error(Code::bad_usage, "Kafka's settings: {}", why.data());
  std::ignore = conf.release();
}

void Connection::warn(std::string_view trouble) {
  // What follows says how long the attempt took.
  trouble = trouble.substr(0, trouble.find(" (after "));
  const Instant now = system_time();
  std::erase_if(said_until_, [&](const auto& said) { return said.second < now; });
  if (trouble.contains("brokers are down") || !said_until_.emplace(trouble, now + minute).second) return;
  client_.warn(fmt::format("Kafka: {}", trouble));
}

}  // namespace clearday::kafka

extern "C" const void* clearday_kafka_module() {
  static const clearday::kafka::Module module;
  return static_cast<const clearday::kafka::KafkaModule*>(&module);
}
