// What all the parts of one server share.
#pragma once

#include "cli/command.h"
#include "net/net.h"
#include "server/book_pool.h"

namespace clearday::server {

/// The name under which the server's own work is recorded.
inline constexpr std::string_view server_name = "(server)";

struct ServerSettings {
  /// With the server's own credential, and no limit on waiting.
  BookAddress address;
  std::string replica;
  Clock clock;

  /// For the book's lock, a free slot, or a job's answer.
  Duration wait;
  Duration query_time;
  std::uint64_t most_upload_bytes = 0;
  /// How often workers look for work.
  Duration poll;
  std::optional<net::Webhook> webhook;
  Instant started;
};

class Service {
 public:
  static constexpr std::size_t heavy_slots = 4;

  explicit Service(ServerSettings given);

  /// The holder of a token, as the book has it now. Refuses unless they have that role.
  User user_with(std::string_view token, Role needed);
  /// The same by what the book had in the last second, for a caller that asks it again under the lock.
  User recent_user_with(std::string_view token, Role needed);

  /// The same by what the book last said, while it cannot be asked. For metrics, which matter most then.
  User last_known_user_with(std::string_view token, Role needed);

  cli::Caller caller(const User& user) const;
  /// Each heavy request's share.
  static std::uint64_t heavy_memory_bytes();

  const ServerSettings settings;
  /// Those that wait for the book's lock are apart, so that reading goes on meanwhile.
  BookPool readers;
  BookPool writers;
  /// Each command has a connection to the database.
  Slots commands{16};
  Slots writes{8};
  Slots heavy{heavy_slots};

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point recent_since_;
  std::map<std::string, User, std::less<>> recent_;
  std::map<std::string, User, std::less<>> last_known_;
};

}  // namespace clearday::server
