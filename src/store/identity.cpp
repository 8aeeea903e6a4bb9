#include "store/identity.h"

#include "core/text.h"
#include "store/digest.h"

namespace clearday {

std::map<std::string, User, std::less<>> read_users(Database& database) {
  std::map<std::string, User, std::less<>> users;
  database.query("SELECT name, role, token_hash FROM users ORDER BY seq", {}, [&](const ResultRow& row) {
    users[row.string(0)] = {
        parsed_or_refuse(parse_enum<Role>(row.text(1), role_names), "the stored role", row.text(1), Code::storage),
        row.string(2)};
  });
  return users;
}

// A token is 256 random bits, so a fast hash is enough.
std::string hash_of_token(std::string_view token) { return digest_of(trimmed(token)); }

std::string identify(Database& database, std::string_view token, Role needed) {
  const auto users = read_users(database);
  if (users.empty()) return "";
  if (token.empty())
    throw Error(Code::unauthenticated, "this book has users, so every write needs a token; set CLEARDAY_TOKEN");
  const std::string hash = hash_of_token(token);
  for (const auto& [name, user] : users) {
    if (user.token_hash != hash) continue;
    if (user.role >= needed) return name;
    throw Error(Code::forbidden, "{} has the role {}, and this needs {}", excerpt(name),
                name_among(user.role, role_names), name_among(needed, role_names));
  }
  throw Error(Code::unauthenticated, "the token is not one of this book's, or it was revoked");
}

}  // namespace clearday
