// Each alert becomes a job, once, and so is sent again until it arrives, whichever servers run.
#pragma once

#include "jobs/worker.h"
#include "net/net.h"

namespace clearday::server {

/// Makes it the plan of a worker that watches for alerts and sends them.
WorkerPlan with_webhook_jobs(WorkerPlan plan, const net::Webhook& webhook);

}  // namespace clearday::server
