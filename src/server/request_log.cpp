#include "server/request_log.h"

#include "core/text.h"
#include "server/log.h"
#include "store/digest.h"

namespace clearday::server {
namespace {

/// After this, the server that was working on a request is taken to have died.
constexpr Duration longest_in_hand = minute;

/// The write is done or refused by now, and its sender is to hear that whatever happens here.
void settle(Service& service, const std::function<void(Book&)>& write) {
  try {
    service.writers.use([&](Book& book) {
      Transaction transaction(book.database(), Transaction::Mode::write);
      write(book);
      transaction.commit();
    });
  } catch (const Error& error) {
    log_message(Level::warning, "answer_not_kept", error.what());
  }
}

}  // namespace

std::optional<RequestKey> RequestKey::of(const net::HttpRequest& request, const User& user, const Route& route,
                                         const std::function<std::string()>& content) {
  const std::optional<std::string_view> key = request.header("Idempotency-Key");
  if (!key || route.is_safe) return std::nullopt;
  if (key->empty() || key->size() > 255 || !is_ascii(*key))
    throw Error(Code::bad_usage, "an Idempotency-Key is 1 to 255 characters of ASCII");
  return RequestKey{digest_of(fmt::format("{}\n{}", user.name, *key)).substr(0, 32),
                    digest_of(route.name + '\n' + content()).substr(0, 32)};
}

Answer KeptAnswer::replayed_for(const RequestKey& key) const {
  if (fingerprint != key.fingerprint)
    throw Error(Code::conflict, "this Idempotency-Key was used for another request; use a new one");
  if (status == 0)
    throw Error(Code::busy, "the first request with this Idempotency-Key is still being worked on; try again");
  return {status, status < 400 ? "application/json" : "application/problem+json", body};
}

std::map<std::string, KeptAnswer> kept_answers(Database& database, std::span<const Value> ids) {
  std::map<std::string, KeptAnswer> found;
  database.query_among(
      "SELECT id, fingerprint, time, status, body FROM requests WHERE id", {}, ids, [&](const ResultRow& row) {
        found[row.string(0)] = {row.string(1), row.instant(2), static_cast<int>(row.integer(3)), row.string(4)};
      });
  return found;
}

std::optional<KeptAnswer> kept_answer(Database& database, std::string_view id) {
  const auto found = kept_answers(database, std::array{Value(id)});
  return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

void keep_answers(Database& database, const std::map<std::string, KeptAnswer>& answers) {
  std::vector<Value> rows;
  for (const auto& [id, kept] : answers)
    rows.append_range(std::array<Value, 5>{id, kept.fingerprint, kept.time, kept.status, kept.body});
  database.upsert("requests", 1, rows);
}

void forget_old_answers(Database& database, Instant now) {
  database.execute("DELETE FROM requests WHERE time < $1", {now - answers_kept_for});
}

Answer once(Service& service, const RequestKey& key, const Route& route, const std::function<Answer()>& act) {
  std::optional<KeptAnswer> before;
  service.writers.use([&](Book& book) {
    Transaction transaction(book.database(), Transaction::Mode::write);
    before = kept_answer(book.database(), key.id);
    if (before && before->status == 0 && before->time + longest_in_hand < book.now()) before.reset();
    if (!before) keep_answers(book.database(), {{key.id, {key.fingerprint, book.now()}}});
    transaction.commit();
  });
  if (before) return before->replayed_for(key);
  try {
    Answer answer = act();
    const Answer shown_once =
        problem(Error(Code::conflict, "this was done, and its token is shown only once; renew it if it was lost"));
    const Answer& kept = route.is_secret ? shown_once : answer;
    settle(service, [&](Book& book) {
      keep_answers(book.database(), {{key.id, {key.fingerprint, book.now(), kept.status, kept.body}}});
    });
    return answer;
  } catch (...) {
    settle(service, [&](Book& book) { book.database().execute("DELETE FROM requests WHERE id = $1", {key.id}); });
    throw;
  }
}

}  // namespace clearday::server
