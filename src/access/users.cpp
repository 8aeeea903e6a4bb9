#include "access/users.h"

#include <ranges>

namespace clearday {
namespace {

std::string issue_token(Change& change, std::string_view name, Role role) {
  std::string token = "clearday_" + random_hex(32);
  change.append("users", {name, name_among(role, role_names), hash_of_token(token)});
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

std::string add_user(Book& book, std::string_view name, Role role) {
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
  std::string token = issue_token(change, name, role);
  commit_if_an_admin_is_left(change);
  return token;
}

std::string renew_token(Book& book, std::string_view name, std::optional<Role> new_role) {
  const bool is_own = book.user(Role::viewer) == name && !new_role;
  Change change = book.change("users renew " + excerpt(name, 100), is_own ? Role::viewer : Role::admin);
  const User user = user_named(change.database(), name);
  std::string token = issue_token(change, name, new_role.value_or(user.role));
  commit_if_an_admin_is_left(change);
  return token;
}

bool revoke_token(Book& book, std::string_view name) {
  const bool is_own = book.user(Role::viewer) == name;
  Change change = book.change("users revoke " + excerpt(name, 100), is_own ? Role::viewer : Role::admin);
  const User user = user_named(change.database(), name);
  if (user.token_hash.empty()) return false;
  change.append("users", {name, name_among(user.role, role_names), ""});
  commit_if_an_admin_is_left(change);
  return true;
}

}  // namespace clearday
