// Gathers the postings of many requests into one commit.
#pragma once

#include <deque>
#include <future>
#include <thread>

#include "ledger/submissions.h"
#include "server/request_log.h"

namespace clearday::server {

struct PostRequest {
  Submission submission;
  User user;
  std::optional<RequestKey> key;
  /// Of a single posting, for its answer.
  std::string_view id;
};

class Committer {
 public:
  explicit Committer(const ServerSettings& settings);

  /// Returns once the outcome is on disk.
  Answer post(PostRequest& request);

  std::size_t waiting() const;
  std::uint64_t commits() const { return commits_; }

 private:
  struct Waiter {
    PostRequest& request;
    std::chrono::steady_clock::time_point deadline;
    std::optional<KeptAnswer> before;
    std::promise<void> done;
  };
  using Group = std::vector<Waiter*>;

  void run(const std::stop_token& stop);
  /// Takes the group once it has the lock, if it is given none.
  void commit(Group& group);
  Group take_group();
  void write(Change& change, const Group& group);
  static void keep_new_answers(Change& change, const Group& group);
  void fail_waiting(const Error& error);
  static void release(Waiter& waiter);

  const ServerSettings& settings_;
  std::unique_ptr<Book> book_;
  std::unique_ptr<SubmissionWriter> writer_;
  /// The halves of groups that were spoiled by one of their members.
  std::vector<Group> suspects_;
  std::atomic<std::uint64_t> commits_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<Waiter*> queue_;
  std::jthread thread_;
};

}  // namespace clearday::server
