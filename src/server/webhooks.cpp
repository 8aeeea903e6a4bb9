#include "server/webhooks.h"

#include "cli/output.h"
#include "monitor/alerts.h"
#include "server/log.h"
#include "store/digest.h"

namespace clearday::server {
namespace {

constexpr int polls_between_looks = 5;

void enqueue_new_alerts(Book& book) {
  std::vector<Alert> alerts;
  {
    const Transaction snapshot = book.snapshot();
    alerts = current_alerts(book);
  }
  for (const Alert& alert : alerts) {
    const std::string id = "msg_" + digest_of(book.id() + alert.id()).substr(0, 32);
    const auto is_known = [&] {
      return book.database().integer("SELECT number FROM jobs WHERE id = $1", {id}).has_value();
    };
    if (is_known()) continue;
    Change change = book.change("webhook");
    if (is_known()) continue;
    const cli::Object data =
        cli::Object().add("book", book.id()).add("subject", alert.subject).add("message", alert.message);
    enqueue(change,
            {id,
             std::string(webhook_job_kind),
             {},
             cli::Object().add("type", alert.type).add("timestamp", to_string(change.now())).add("data", data).text()});
    change.commit();
  }
}

}  // namespace

WorkerPlan with_webhook_jobs(WorkerPlan plan, const net::Webhook& webhook) {
  plan.only_kind = webhook_job_kind;
  plan.schedule = [every = polls_between_looks * plan.poll, next = Instant{}](Book& book) mutable {
    if (system_time() < next) return;
    enqueue_new_alerts(book);
    next = system_time() + every;
  };
  plan.handlers[plan.only_kind] = [webhook](Book& /*book*/, const Job& job) {
    net::net_module().deliver(webhook, job.id, system_time(), job.detail);
    return "Delivered.";
  };
  return plan;
}

}  // namespace clearday::server
