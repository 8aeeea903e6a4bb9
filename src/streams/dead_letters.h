// Messages that the book could not take. While one is open, no day is closed.
#pragma once

#include <functional>
#include <string>

#include "kafka/kafka.h"
#include "store/book.h"

namespace clearday {

struct DeadLetter {
  std::int64_t number = 0;
  kafka::Message message;
  std::string reason;
  /// open, resolved or taken.
  std::string state = "open";
  std::string note;
};

void record_dead_letters(Change& change, std::span<const DeadLetter> letters);

/// Inside a transaction.
void for_each_dead_letter(Database& database, bool only_open, const Page& page,
                          const std::function<void(const DeadLetter&)>& visit);
/// Refuses with Code::not_found.
DeadLetter dead_letter_numbered(Database& database, std::int64_t number);
std::int64_t count_open_dead_letters(Database& database);

/// The value of the partition's last one, if that has the message's key.
std::string dead_letter_before(Database& database, const kafka::Message& message);

/// Says that someone has seen to them. Gives how many were open.
std::uint64_t resolve_dead_letters(Book& book, std::span<const std::int64_t> numbers, const std::string& note);

/// Gives the message to the book again, as after its account has been added. Refuses if it is still bad.
/// False if it was taken before.
bool retry_dead_letter(Book& book, std::int64_t number);

}  // namespace clearday
