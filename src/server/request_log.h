// The answers that are kept: for a write that is sent again with its Idempotency-Key, and for a request that became a
// job.
#pragma once

#include "server/answers.h"
#include "server/service.h"

namespace clearday::server {

inline constexpr Duration answers_kept_for = 7 * twenty_four_hours;

struct RequestKey {
  /// Each user has keys of their own.
  std::string id;
  /// Of what was asked.
  std::string fingerprint;

  /// Nothing if the request has no key.
  static std::optional<RequestKey> of(const net::HttpRequest& request, const User& user, const Route& route,
                                      const std::function<std::string()>& content);
};

struct KeptAnswer {
  std::string fingerprint;
  Instant time;
  /// 0 while the request is being worked on.
  int status = 0;
  std::string body;

  /// Refuses if the key was used for something else.
  Answer replayed_for(const RequestKey& key) const;
};

std::map<std::string, KeptAnswer> kept_answers(Database& database, std::span<const Value> ids);
std::optional<KeptAnswer> kept_answer(Database& database, std::string_view id);

/// These two are for a write transaction.
void keep_answers(Database& database, const std::map<std::string, KeptAnswer>& answers);
void forget_old_answers(Database& database, Instant now);

/// Acts, unless the key has an answer. A request that is refused leaves the key free.
Answer once(Service& service, const RequestKey& key, const Route& route, const std::function<Answer()>& act);

}  // namespace clearday::server
