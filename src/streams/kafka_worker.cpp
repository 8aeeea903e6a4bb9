#include "streams/kafka_worker.h"

#include "streams/outbox.h"
#include "streams/topic_reader.h"

namespace clearday {
namespace {

/// The jobs that the consumer group gives this worker.
class Offers {
 public:
  Offers(const Book& book, const KafkaPlan& kafka) : book_id_(book.id()), kafka_(kafka) {
    subscription_ = {kafka.group(book, "jobs"), {{kafka.jobs_topic(), kafka::Place::shared}}};
    subscription_.assigned = [this](const std::vector<kafka::Place>& places) {
      leads_ = std::ranges::contains(places, 0, &kafka::Place::partition);
    };
    // So that a wrong setting is refused at once.
    kafka::kafka_module().producer(kafka.client);
  }

  /// A group that joined before its topic was made would be slow to find it.
  void note_that_the_topic_is_there() { has_topic_ = true; }

  /// One worker at a time has the first partition, and so Kafka chooses who publishes.
  bool leads() const { return leads_; }

  void wait(Duration longest) {
    if (!has_topic_) {
      sleep_unless_stopped({}, longest);
      return;
    }
    try {
      if (!consumer_) consumer_ = kafka::kafka_module().consumer(kafka_.client, subscription_);
      while (!offer_) {
        const std::optional<kafka::Message> message = consumer_->poll(std::exchange(longest, {}));
        if (!message) return;
        offer_ = job_in(message->value);
      }
    } catch (const Error& error) {
      // Jobs do not depend on it.
      kafka_.client.warn(error.what());
      consumer_.reset();
      sleep_unless_stopped({}, second);
    }
  }

  std::optional<std::int64_t> take() {
    wait({});
    return std::exchange(offer_, std::nullopt);
  }

 private:
  std::optional<std::int64_t> job_in(std::string text) {
    const std::size_t size = text.size();
    std::map<std::string, std::string> fields;
    const auto take = [&](const std::string& name, std::string_view value, bool) { fields[name] = value; };
    if (!json_.read({text.append(JsonFields::padding, '\0').data(), size}, take) || fields["book"] != book_id_)
      return std::nullopt;
    return parse_integer(fields["job"], 1, std::numeric_limits<std::int64_t>::max()).value_or(0);
  }

  std::string book_id_;
  const KafkaPlan& kafka_;
  JsonFields json_;
  std::optional<std::int64_t> offer_;
  std::atomic<bool> has_topic_ = false;
  std::atomic<bool> leads_ = false;
  kafka::Subscription subscription_;
  std::unique_ptr<kafka::Consumer> consumer_;
};

/// With a new connection to the book and to Kafka each time that `work` returns or fails.
std::jthread keep_running(const Book& book, const WorkerPlan& plan,
                          std::function<void(Book&, const std::stop_token&)> work) {
  return std::jthread([&book, &plan, work = std::move(work)](const std::stop_token& stop) {
    std::string last_trouble;
    for (Duration wait; sleep_unless_stopped(stop, wait); wait = second) {
      try {
        Book own = worker_connection(book, plan.lease);
        work(own, stop);
        last_trouble.clear();
      } catch (const std::exception& error) {
        if (std::exchange(last_trouble, error.what()) != error.what())
          plan.warn(fmt::format("{}; trying again", error.what()));
      }
    }
  });
}

void run_until_idle(const Book& book, const WorkerPlan& plan, const KafkaPlan& kafka) {
  Book own = worker_connection(book, plan.lease);
  own.user(Role::operator_role);
  Outbox outbox(own, kafka);
  const auto catch_up = [&] {
    while (!TopicReader(own, kafka).catch_up()) {
    }
  };
  catch_up();
  outbox.mark_topics();
  if (std::ranges::any_of(topics_of(own.database()),
                          [&](const Topic& topic) { return progress_of(own.database(), topic.name).lag > 0; }))
    catch_up();
  run_worker(book, plan);
  while (outbox.publish()) {
  }
}

}  // namespace

void run_kafka_worker(const Book& book, WorkerPlan plan, const KafkaPlan& kafka) {
  if (plan.until_idle) {
    run_until_idle(book, plan, kafka);
    return;
  }
  Offers offers(book, kafka);
  plan.take_offer = [&] { return offers.take(); };
  plan.rest = [&](Duration time) {
    offers.wait(time);
    return true;
  };
  const std::jthread reader =
      keep_running(book, plan, [&](Book& own, const std::stop_token& stop) { TopicReader(own, kafka).follow(stop); });
  const std::jthread publisher = keep_running(book, plan, [&](Book& own, const std::stop_token& stop) {
    Outbox outbox(own, kafka);
    offers.note_that_the_topic_is_there();
    for (Duration wait; sleep_unless_stopped(stop, std::exchange(wait, plan.poll));) {
      if (!offers.leads()) continue;
      outbox.offer_jobs();
      if (outbox.publish()) wait = {};
      outbox.mark_topics();
    }
  });
  run_worker(book, plan);
}

}  // namespace clearday
