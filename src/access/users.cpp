#include "access/users.h"

#include <ranges>

namespace clearday {
namespace {

void append_user(Change& change, const User& user) {
  change.append("users", {user.name, name_among(user.role, role_names), user.token_hash,
                          Value::null_if_empty(user.owner), Value::null_if_empty(user.account)});
}

std::string issue_token(Change& change, User user) {
  if (user.role != Role::merchant && !(user.owner + user.account).empty())
    throw Error(Code::bad_usage, "only a merchant has an --owner or an --account");
  if (user.role == Role::merchant && user.owner.empty() == user.account.empty())
    throw Error(Code::bad_usage, "a merchant is added with either an --owner or an --account");
  if (!user.account.empty() && !change.database().integer("SELECT seq FROM accounts WHERE id = $1", {user.account}))
    throw Error(Code::not_found, "the book has no account \"{}\"", excerpt(user.account));
  std::string token = std::string(token_prefix) + random_hex(32);
  user.token_hash = Credential::of_token(token).token_hash;
  append_user(change, user);
  return token;
}

User user_named(Database& database, std::string_view name) {
  const auto users = read_users(database);
  const auto found = users.find(name);
  if (found == users.end()) throw Error(Code::not_found, "the book has no user \"{}\"", excerpt(name));
  return found->second;
}

void commit_if_an_admin_is_left(Change& change) {
  const auto users = read_users(change.database());
  if (std::ranges::none_of(users | std::views::values,
                           [](const User& user) { return user.role == Role::admin && !user.token_hash.empty(); }))
    throw Error(Code::bad_usage,
                "that would leave the book with no admin, and only an admin can add users; add one first");
  change.commit();
}

}  // namespace

std::string add_user(Book& book, const User& added) {
  const std::string_view name = added.name;
  parsed_or_refuse(parse_storable(name, 100), "the name", excerpt(name));
  // Brackets are for the book itself, as proposer or approver.
  if (name.empty() || name != trimmed(name) || name.starts_with('(') || excerpt(name, 100) != name)
    throw Error(Code::bad_usage, "\"{}\" cannot be a name; start with a letter, and use no control characters",
                excerpt(name));
  Change change = book.change(fmt::format("users add {}", name), Role::admin);
  for (const auto& [other, user] : read_users(change.database())) {
    if (equal_ignoring_case(other, name))
      throw Error(Code::conflict, "{} is a user already; for a new token, use clearday users renew", other);
  }
  std::string token = issue_token(change, added);
  commit_if_an_admin_is_left(change);
  return token;
}

std::string renew_token(Book& book, std::string_view name, std::optional<Role> new_role) {
  const bool is_own = book.user(Role::merchant) == name && !new_role;
  Change change = book.change("users renew " + excerpt(name, 100), is_own ? Role::merchant : Role::admin);
  User user = user_named(change.database(), name);
  if (new_role && new_role != user.role) user = {user.name, *new_role};
  std::string token = issue_token(change, user);
  commit_if_an_admin_is_left(change);
  return token;
}

bool revoke_token(Book& book, std::string_view name) {
  const bool is_own = book.user(Role::merchant) == name;
  Change change = book.change("users revoke " + excerpt(name, 100), is_own ? Role::merchant : Role::admin);
  User user = user_named(change.database(), name);
  if (user.token_hash.empty()) return false;
  user.token_hash.clear();
  append_user(change, user);
  commit_if_an_admin_is_left(change);
  return true;
}

}  // namespace clearday
