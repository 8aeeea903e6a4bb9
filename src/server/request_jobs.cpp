#include "server/request_jobs.h"

#include "core/json.h"
#include "server/run_command.h"

namespace clearday::server {
namespace {

constexpr int accepted = 202;

std::string answer_id(std::int64_t job) { return fmt::format("job {}", job); }

Answer not_done(const Job& job) {
  const std::string result = fmt::format("/v1/jobs/{}/result", job.number);
  return {accepted,
          "application/json",
          to_text({{"job", job.number}, {"state", name_among(job.state, job_state_names)}, {"result", result}}) + '\n',
          {{"Location", result}}};
}

}  // namespace

void Bell::ring() {
  const std::scoped_lock lock(mutex_);
  ++rings_;
  rung_.notify_all();
}

void Bell::wait(std::uint64_t rings_heard, Duration longest, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  rung_.wait_for(lock, stop, std::chrono::nanoseconds(longest.ns), [&] { return rings_ > rings_heard; });
}

Answer RequestJobs::submit(const Route& route, const cli::Arguments& arguments, const User& user,
                           const std::optional<RequestKey>& key, Upload* upload) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::nanoseconds(service_.settings.wait.ns);
  if (upload != nullptr) upload->make_durable();
  std::int64_t job = 0;
  service_.writers.use([&](Book& book) {
    Change change = book.change(route.name);
    change.go_on_as(user.name);
    if (const std::optional<KeptAnswer> before = key ? kept_answer(book.database(), key->id) : std::nullopt;
        key && before) {
      job = std::stoll(before->replayed_for(*key).body);
      return;
    }
    job = enqueue(change, {.kind = std::string(request_job_kind),
                           .detail = to_text({{"route", route.name}, {"user", user.name}, {"arguments", arguments}})})
              .number;
    if (key)
      keep_answers(book.database(), {{key->id, {key->fingerprint, change.now(), accepted, std::to_string(job)}}});
    // A commit that reports a failure may have happened all the same.
    if (upload != nullptr) upload->keep();
    change.commit();
  });
  queued_.ring();
  for (;;) {
    const std::uint64_t heard = ended_.rings();
    Answer answer = result(job, user);
    const Duration left{std::chrono::nanoseconds(deadline - std::chrono::steady_clock::now()).count()};
    if (answer.status != accepted || left <= Duration{}) return answer;
    // Another server may be the one that does it.
    ended_.wait(heard, std::min(left, 200 * millisecond));
  }
}

Answer RequestJobs::result(std::int64_t job, const User& user) {
  Job found;
  std::optional<KeptAnswer> kept;
  service_.readers.use([&](Book& book) {
    const Transaction snapshot = book.snapshot();
    found = job_numbered(book.database(), job);
    kept = kept_answer(book.database(), answer_id(job));
  });
  if (found.kind != request_job_kind || Json::parse(found.detail)["user"] != user.name)
    throw Error(Code::not_found, "job {} is not a request of yours", job);
  if (found.state == JobState::dead)
    throw Error(Code::storage, "job {} is dead, until someone retries it: {}", job, found.message);
  if (found.state != JobState::done) return not_done(found);
  if (!kept) throw Error(Code::not_found, "the answer of job {} was kept for a week, and is gone", job);
  return kept->replayed_for({});
}

std::string RequestJobs::work_on(Book& book, const Job& job, const Claims& claims) const {
  const Json detail = Json::parse(job.detail);
  const Route& route = route_named(detail["route"].get<std::string>());
  const auto arguments = detail["arguments"].get<cli::Arguments>();
  std::optional<KeptAnswer> kept = kept_answer(book.database(), answer_id(job.number));
  if (!kept) {
    cli::Caller caller = service_.caller(read_users(book.database()).at(detail["user"].get<std::string>()));
    caller.address.lock_wait.reset();
    caller.guard = [&](Book& used) { claims.renew(used, job); };
    Answer answer;
    try {
      identify(book.database(), caller.address.credential, route.role.value_or(Role::admin));
      answer = run_command(route, arguments, caller, service_.settings);
    } catch (const Error& error) {
      if (!is_refusal(error.code())) throw;
      answer = problem(error);
    }
    Change change = book.change(route.name);
    kept = {"", change.now(), answer.status, answer.body};
    keep_answers(book.database(), {{answer_id(job.number), *kept}});
    change.commit();
  }
  if (!route.upload.empty()) Upload::remove(arguments.at(route.upload).front());
  return fmt::format("{} for {}{}", route.command.name, detail["user"].get<std::string>(),
                     kept->status < 400 ? "." : " was refused: " + Json::parse(kept->body).value("detail", ""));
}

WorkerPlan RequestJobs::added_to(WorkerPlan plan, std::stop_token stop) {
  plan.only_kind = request_job_kind;
  plan.handlers[plan.only_kind] = [this, claims = Claims(plan.name, plan.lease)](Book& book, const Job& job) {
    return work_on(book, job, claims);
  };
  plan.rest = [this, stop = std::move(stop), heard = std::uint64_t{0}](Duration time) mutable {
    queued_.wait(heard, time, stop);
    heard = queued_.rings();
    return !stop.stop_requested();
  };
  plan.report = [this, report = std::move(plan.report)](const Job& job) {
    ended_.ring();
    report(job);
  };
  return plan;
}

void RequestJobs::remove_lost_uploads(Book& book) {
  const std::vector<Job> jobs = open_jobs(book.database(), request_job_kind);
  std::error_code ignored;
  for (const auto& folder : std::filesystem::directory_iterator(book.uploads(), ignored)) {
    const bool is_old = std::chrono::file_clock::now() - folder.last_write_time(ignored) > std::chrono::days(2);
    if (is_old && std::ranges::none_of(
                      jobs, [&](const Job& job) { return job.detail.contains(folder.path().filename().string()); }))
      std::filesystem::remove_all(folder, ignored);
  }
}

}  // namespace clearday::server
