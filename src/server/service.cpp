#include "server/service.h"

#include "core/machine.h"

namespace clearday::server {
namespace {

BookAddress impatient(const ServerSettings& settings) {
  BookAddress address = settings.address;
  address.lock_wait = settings.wait;
  return address;
}

Credential credential_of(std::string_view token) {
  if (token.empty()) throw Error(Code::unauthenticated, "send a token, as Authorization: Bearer TOKEN");
  return Credential::of_token(token);
}

}  // namespace

Service::Service(ServerSettings given)
    : settings(std::move(given)),
      readers(settings.address, Access::read, settings.clock, std::max(settings.wait, 5 * second)),
      writers(impatient(settings), Access::write, settings.clock, settings.wait) {}

User Service::user_with(std::string_view token, Role needed) {
  const Credential credential = credential_of(token);
  User user;
  readers.use([&](Book& book) { user = clearday::user_with(book.database(), credential); });
  user.require(needed);
  return user;
}

User Service::recent_user_with(std::string_view token, Role needed) {
  const std::string hash = credential_of(token).token_hash;
  std::unique_lock lock(mutex_);
  if (const auto now = std::chrono::steady_clock::now(); now - recent_since_ > std::chrono::seconds(1)) {
    recent_.clear();
    recent_since_ = now;
  }
  if (const auto found = recent_.find(hash); found != recent_.end() && found->second.role >= needed)
    return found->second;
  lock.unlock();
  const User user = user_with(token, needed);
  lock.lock();
  return recent_[hash] = user;
}

User Service::last_known_user_with(std::string_view token, Role needed) {
  const std::string hash = credential_of(token).token_hash;
  try {
    const User user = user_with(token, needed);
    const std::scoped_lock lock(mutex_);
    return last_known_[hash] = user;
  } catch (const Error& error) {
    const std::scoped_lock lock(mutex_);
    if (is_refusal(error.code())) last_known_.erase(hash);
    if (!last_known_.contains(hash)) throw;
    return last_known_[hash];
  }
}

cli::Caller Service::caller(const User& user) const {
  cli::Caller caller{user, impatient(settings), settings.replica, settings.clock};
  caller.address.credential = {user.token_hash};
  return caller;
}

std::uint64_t Service::heavy_memory_bytes() {
  return std::max(std::uint64_t{64} << 20, usable_memory_bytes() / (2 * heavy_slots));
}

}  // namespace clearday::server
