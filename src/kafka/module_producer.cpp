#include "kafka/module.h"

namespace clearday::kafka {
namespace {

using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

class RdProducer final : public Producer, public Connection {
 public:
  explicit RdProducer(const Client& client) : Connection(client) {
    // Keys go to the partitions that Java's clients would choose.
    open(RD_KAFKA_PRODUCER, {{"partitioner", "murmur2_random"}, {"message.timeout.ms", "30000"}},
         {{"enable.idempotence", "true"}}, [](rd_kafka_conf_t* conf) {
           rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t*, const rd_kafka_message_t* message, void* self) {
             if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR)
               static_cast<RdProducer*>(static_cast<Connection*>(self))->failure_ = message->err;
           });
         });
  }

  void send(const std::string& topic, std::string_view key, std::string_view value, const Headers& headers) override {
    std::vector<rd_kafka_vu_t> parts = {
        {RD_KAFKA_VTYPE_TOPIC, {.cstr = topic.c_str()}},
        {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
        {RD_KAFKA_VTYPE_VALUE, {.mem = {const_cast<char*>(value.data()), value.size()}}}};
    if (!key.empty()) parts.push_back({RD_KAFKA_VTYPE_KEY, {.mem = {const_cast<char*>(key.data()), key.size()}}});
    for (const auto& [name, text] : headers)
      parts.push_back({RD_KAFKA_VTYPE_HEADER, {.header = {name.c_str(), text.data(), std::ssize(text)}}});
    const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error(
        rd_kafka_produceva(handle(), parts.data(), parts.size()));
    if (error) check(rd_kafka_error_code(error.get()), "write to " + topic);
  }

  void flush() override {
    check(rd_kafka_flush(handle(), -1), "write");
    check(std::exchange(failure_, RD_KAFKA_RESP_ERR_NO_ERROR), "write");
  }

  void make_topic(const std::string& topic, int partitions) override {
    // Looking first needs no right to make topics.
    const Event found = find(topic);
    if (rd_kafka_TopicDescription_error(description_in(found)) == nullptr) return;
    const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
        rd_kafka_NewTopic_new(topic.c_str(), partitions, -1, nullptr, 0));
    const Event made = ask("make " + topic, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* queue) {
      rd_kafka_NewTopic_t* one = wanted.get();
      rd_kafka_CreateTopics(handle(), &one, 1, options, queue);
    });
    std::size_t count = 0;
    const rd_kafka_resp_err_t error =
        rd_kafka_topic_result_error(*rd_kafka_CreateTopics_result_topics(made.get(), &count));
    if (error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) check(error, "make " + topic);
  }

  std::optional<TopicFacts> describe(const std::string& topic) override {
    const Event found = find(topic);
    const rd_kafka_TopicDescription_t* description = description_in(found);
    const rd_kafka_resp_err_t error = rd_kafka_error_code(rd_kafka_TopicDescription_error(description));
    if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return std::nullopt;
    check(error, "read " + topic);
    std::size_t partitions = 0;
    rd_kafka_TopicDescription_partitions(description, &partitions);
    return TopicFacts{rd_kafka_Uuid_base64str(rd_kafka_TopicDescription_topic_id(description)),
                      offsets(topic, partitions, RD_KAFKA_OFFSET_SPEC_EARLIEST),
                      offsets(topic, partitions, RD_KAFKA_OFFSET_SPEC_LATEST)};
  }

 private:
  Event ask(const std::string& action,
            const std::function<void(const rd_kafka_AdminOptions_t*, rd_kafka_queue_t*)>& request) {
    const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
        rd_kafka_AdminOptions_new(handle(), RD_KAFKA_ADMIN_OP_ANY));
    rd_kafka_AdminOptions_set_request_timeout(options.get(), request_timeout_ms, nullptr, 0);
    const Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue(rd_kafka_queue_new(handle()));
    request(options.get(), queue.get());
    Event answer(rd_kafka_queue_poll(queue.get(), 2 * request_timeout_ms));
    // Serves the error callback, which says why a broker could not be reached.
    rd_kafka_poll(handle(), 0);
    check(answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT, action);
    return answer;
  }

  Event find(const std::string& topic) {
    const char* name = topic.c_str();
    const Owned<rd_kafka_TopicCollection_t, rd_kafka_TopicCollection_destroy> names(
        rd_kafka_TopicCollection_of_topic_names(&name, 1));
    return ask("find " + topic, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* queue) {
      rd_kafka_DescribeTopics(handle(), names.get(), options, queue);
    });
  }

  static const rd_kafka_TopicDescription_t* description_in(const Event& found) {
    std::size_t count = 0;
    return *rd_kafka_DescribeTopics_result_topics(found.get(), &count);
  }

  /// Open transactions count, so that nothing that was written behind one is missed.
  std::vector<std::int64_t> offsets(const std::string& topic, std::size_t partitions, rd_kafka_OffsetSpec_t which) {
    const Partitions asked(rd_kafka_topic_partition_list_new(static_cast<int>(partitions)));
    for (int partition = 0; std::cmp_less(partition, partitions); ++partition)
      rd_kafka_topic_partition_list_add(asked.get(), topic.c_str(), partition)->offset = which;
    const std::string action = "find the ends of " + topic;
    const Event answer = ask(action, [&](const rd_kafka_AdminOptions_t* options, rd_kafka_queue_t* queue) {
      rd_kafka_ListOffsets(handle(), asked.get(), options, queue);
    });
    std::size_t count = 0;
    const rd_kafka_ListOffsetsResultInfo_t** results = rd_kafka_ListOffsets_result_infos(answer.get(), &count);
    if (count != partitions) check(RD_KAFKA_RESP_ERR__PARTIAL, action);
    std::vector<std::int64_t> found(partitions);
    for (const rd_kafka_ListOffsetsResultInfo_t* result : std::span(results, count)) {
      const rd_kafka_topic_partition_t* one = rd_kafka_ListOffsetsResultInfo_topic_partition(result);
      check(one->err, action);
      found.at(static_cast<std::size_t>(one->partition)) = one->offset;
    }
    return found;
  }

  rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

}  // namespace

std::unique_ptr<Producer> make_producer(const Client& client) { return std::make_unique<RdProducer>(client); }

}  // namespace clearday::kafka
