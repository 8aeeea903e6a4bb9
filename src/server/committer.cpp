#include "server/committer.h"

#include <boost/unordered/unordered_flat_set.hpp>
#include <ranges>

#include "cli/output.h"

namespace clearday::server {
namespace {

constexpr std::size_t most_group_rows = 32'768;
/// The lock is tried for this long at a time, so that each request waits for its own time and no longer.
constexpr Duration lock_try = 100 * millisecond;

Answer answer_to(const PostRequest& request) {
  const Submission& submission = request.submission;
  if (submission.refusal) throw Error(*submission.refusal);
  cli::Object object;
  if (!request.id.empty()) object.add("id", request.id);
  return {.status = submission.added > 0 ? 201 : 200,
          .body = object.add("added", submission.added).add("unchanged", submission.unchanged).text() + '\n'};
}

}  // namespace

Committer::Committer(const ServerSettings& settings)
    : settings_(settings), thread_([this](const std::stop_token& stop) { run(stop); }) {}

Answer Committer::post(PostRequest& request) {
  Waiter waiter{request, std::chrono::steady_clock::now() + std::chrono::nanoseconds(settings_.wait.ns)};
  const std::future<void> done = waiter.done.get_future();
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(&waiter);
  }
  arrived_.notify_one();
  done.wait();
  return waiter.before && request.key ? waiter.before->replayed_for(*request.key) : answer_to(request);
}

std::size_t Committer::waiting() const {
  const std::scoped_lock lock(mutex_);
  return queue_.size();
}

// The waiter is gone as soon as it wakes, so the promise must not be its own by then.
void Committer::release(Waiter& waiter) { std::promise<void>(std::move(waiter.done)).set_value(); }

void Committer::run(const std::stop_token& stop) {
  for (;;) {
    Group group;
    if (!suspects_.empty()) {
      group = std::move(suspects_.back());
      suspects_.pop_back();
    } else if (std::unique_lock lock(mutex_); !arrived_.wait(lock, stop, [&] { return !queue_.empty(); })) {
      return;
    }
    try {
      commit(group);
    } catch (const std::exception&) {
      const Error error = current_error();
      writer_.reset();
      if (error.code() != Code::busy) book_.reset();
      if (group.empty()) fail_waiting(error);
      for (Waiter* waiter : group) waiter->request.submission.refusal = error;
    }
    for (Waiter* waiter : group) release(*waiter);
  }
}

void Committer::commit(Group& group) {
  const auto begin = [&] {
    if (!book_) {
      book_ = std::make_unique<Book>(settings_.address, Access::write, settings_.clock);
      book_->database().limit_lock_wait(lock_try);
      book_->database().expect_small_commits();
    }
    return book_->change("post over the API");
  };
  Change change = [&] {
    try {
      return begin();
    } catch (const Error& error) {
      if (error.code() != Code::storage || !book_) throw;
      // The database may have been restarted since the last commit.
      writer_.reset();
      book_.reset();
      return begin();
    }
  }();
  if (group.empty()) group = take_group();
  try {
    write(change, group);
  } catch (const Error&) {
    if (group.size() == 1) throw;
    writer_.reset();
    const auto middle = group.begin() + (std::ssize(group) / 2);
    suspects_.emplace_back(middle, group.end());
    suspects_.emplace_back(group.begin(), middle);
    group.clear();
    return;
  }
  change.commit();
  ++commits_;
}

Committer::Group Committer::take_group() {
  std::unique_lock lock(mutex_);
  Group group;
  std::size_t rows = 0;
  for (; !queue_.empty() && rows < most_group_rows; queue_.pop_front()) {
    group.push_back(queue_.front());
    rows += queue_.front()->request.submission.rows.size();
  }
  lock.unlock();
  // One that shares an id or a key with an earlier one waits for the next group.
  boost::unordered_flat_set<std::string_view> taken(rows + group.size());
  Group apart;
  Group later;
  for (Waiter* waiter : group) {
    const PostRequest& request = waiter->request;
    bool is_apart = !request.key || taken.insert(request.key->id).second;
    std::string_view last;
    for (const Submission::Row& row : request.submission.rows) {
      if (std::exchange(last, row.id) != row.id && !taken.insert(row.id).second) is_apart = false;
    }
    (is_apart || apart.empty() ? apart : later).push_back(waiter);
  }
  lock.lock();
  queue_.insert(queue_.begin(), later.begin(), later.end());
  return apart;
}

void Committer::write(Change& change, const Group& group) {
  Database& database = change.database();
  if (!writer_ || !writer_->is_current()) writer_ = std::make_unique<SubmissionWriter>(*book_);
  std::vector<Value> keys;
  std::map<std::string_view, Group> by_token;
  for (Waiter* waiter : group) {
    by_token[waiter->request.user.token_hash].push_back(waiter);
    if (waiter->request.key) keys.emplace_back(waiter->request.key->id);
  }
  const std::map<std::string, KeptAnswer> known = kept_answers(database, keys);
  for (const auto& [token_hash, waiters] : by_token) {
    try {
      change.go_on_as(identify(database, {std::string(token_hash)}, Role::operator_role));
    } catch (const Error& error) {
      if (!is_refusal(error.code())) throw;
      for (Waiter* waiter : waiters) waiter->request.submission.refusal = error;
      continue;
    }
    std::vector<Submission*> fresh;
    for (Waiter* waiter : waiters) {
      const auto found = waiter->request.key ? known.find(waiter->request.key->id) : known.end();
      found != known.end() ? void(waiter->before = found->second) : fresh.push_back(&waiter->request.submission);
    }
    writer_->post(change, fresh);
  }
  keep_new_answers(change, group);
}

void Committer::keep_new_answers(Change& change, const Group& group) {
  std::map<std::string, KeptAnswer> answers;
  for (const Waiter* waiter : group) {
    const PostRequest& request = waiter->request;
    if (!request.key || waiter->before || request.submission.refusal) continue;
    const Answer answer = answer_to(request);
    answers[request.key->id] = {request.key->fingerprint, change.now(), answer.status, answer.body};
  }
  keep_answers(change.database(), answers);
}

void Committer::fail_waiting(const Error& error) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(queue_, [&, now = std::chrono::steady_clock::now()](Waiter* waiter) {
    if (error.code() == Code::busy && waiter->deadline > now) return false;
    waiter->request.submission.refusal = error;
    release(*waiter);
    return true;
  });
}

}  // namespace clearday::server
