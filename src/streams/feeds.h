// What a topic's messages do to the book.
#pragma once

#include "ledger/submissions.h"
#include "streams/dead_letters.h"
#include "streams/messages.h"
#include "streams/topics.h"

namespace clearday {

/// The messages of one change that are well formed, and of a kind that their topic takes.
struct FedRows {
  const Topic& topic;
  /// These three go together.
  std::vector<const kafka::Message*> messages;
  std::vector<RowChange::Is> changes;
  MessageRows rows;

  ReadOptions options() const { return ReadOptions().with(topic.read); }
};

/// Each passes on the rows that it does not take.
void post_transfers(Change& change, SubmissionWriter& writer, const FedRows& fed);
void keep_records(Book& book, Change& change, const FedRows& fed);
void add_to_windows(Change& change, const FedRows& fed);

class Feeder {
 public:
  /// Has the last word in the change, and may throw to stop it.
  using Finish = std::function<void(Change&, std::span<const DeadLetter> bad)>;

  explicit Feeder(Book& book) : book_(book) {}

  /// In one change. A refusal may be any one message's fault.
  void feed(const Topic& topic, std::span<const kafka::Message> messages, const Finish& finish);

 private:
  Book& book_;
  MessageDecoder decoder_;
  std::optional<SubmissionWriter> writer_;
};

}  // namespace clearday
