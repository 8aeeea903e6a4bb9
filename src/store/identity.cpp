#include "store/identity.h"

#include "core/text.h"
#include "store/digest.h"

namespace clearday {
namespace {

constexpr std::string_view select_users = "SELECT name, role, token_hash, owner, account FROM users";

User user_of(const ResultRow& row) {
  return {row.string(0),
          parsed_or_refuse(parse_enum<Role>(row.text(1), role_names), "the stored role", row.text(1), Code::storage),
          row.string(2), row.string(3), row.string(4)};
}

std::optional<User> find_user(Database& database, const Credential& credential) {
  if (!credential.own_name.empty()) return User{credential.own_name, Role::operator_role};
  std::optional<User> found;
  if (credential.token_hash.empty()) return found;
  database.query(fmt::format("{} WHERE token_hash = $1 AND "
                             "NOT EXISTS (SELECT 1 FROM users later WHERE name = users.name AND seq > users.seq)",
                             select_users),
                 {credential.token_hash}, [&](const ResultRow& row) { found = user_of(row); });
  return found;
}

[[noreturn]] void refuse(const Credential& credential) {
  if (credential.token_hash.empty())
    throw Error(Code::unauthenticated, "this book has users, so every write needs a token; set CLEARDAY_TOKEN");
  throw Error(Code::unauthenticated, "the token is not one of this book's, or it was revoked");
}

}  // namespace

void User::require(Role needed) const {
  if (role < needed)
    throw Error(Code::forbidden, "{} has the role {}, and this needs {}", excerpt(name), name_among(role, role_names),
                name_among(needed, role_names));
}

// A token is 256 random bits, so a fast hash is enough.
Credential Credential::of_token(std::string_view token) { return {token.empty() ? "" : digest_of(trimmed(token))}; }

std::map<std::string, User, std::less<>> read_users(Database& database) {
  std::map<std::string, User, std::less<>> users;
  database.query(fmt::format("{} ORDER BY seq", select_users), {},
                 [&](const ResultRow& row) { users[row.string(0)] = user_of(row); });
  return users;
}

User user_with(Database& database, const Credential& credential) {
  std::optional<User> user = find_user(database, credential);
  if (!user) refuse(credential);
  return *std::move(user);
}

std::string identify(Database& database, const Credential& credential, Role needed) {
  const std::optional<User> user = find_user(database, credential);
  if (!user && !database.integer("SELECT max(seq) FROM users")) return "";
  if (!user) refuse(credential);
  user->require(needed);
  return user->name;
}

}  // namespace clearday
