#include "access/users.h"

#include "cli/commands.h"
#include "cli/output.h"

namespace clearday::cli {
namespace {

Parsed<Role> parse_role(std::string_view text) { return parse_enum<Role>(text, role_names); }

Status print_token(const Invocation& given, const std::string& token) {
  print_result(
      given.json(), Object().add("name", given.value("name")).add("token", token),
      fmt::format("The token of {} is shown only now. Set CLEARDAY_TOKEN to it:\n{}", given.value("name"), token));
  return Status::done;
}

Status add(const Invocation& given) {
  const Role role = parsed_or_refuse(parse_role(given.value("--role")), "--role", given.value("--role"));
  Book book = given.open_book(Access::write);
  return print_token(given, add_user(book, given.value("name"), role));
}

Status renew(const Invocation& given) {
  Book book = given.open_book(Access::write);
  return print_token(given, renew_token(book, given.value("name"), given.parsed("--role", parse_role)));
}

Status revoke(const Invocation& given) {
  Book book = given.open_book(Access::write);
  const bool is_new = revoke_token(book, given.value("name"));
  print_result(given.json(), Object().add("name", given.value("name")).add_flag("already_revoked", !is_new),
               fmt::format("The token of {} is revoked.", given.value("name")));
  return Status::done;
}

Status list_users(const Invocation& given) {
  Book book = given.open_book(Access::read);
  List list({{"name"}, {"role"}, {"token"}}, List::style_for(given.json()));
  for (const auto& [name, user] : read_users(book.database()))
    list.add({name, name_among(user.role, role_names), user.token_hash.empty() ? "revoked" : "active"});
  list.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> users_commands() {
  const Options name = {{"name", "NAME", "The user", Option::Use::required}};
  return {{"users add", "Add a user, and show their token once. The first must be an admin", "ann --role approver",
           name + Options{{"--role", "ROLE", "viewer, operator, approver or admin", Option::Use::required}} +
               book_options(),
           add},
          {"users renew", "Give a user a new token in place of the old, and perhaps another role", "ann",
           name + Options{{"--role", "ROLE", "Their new role"}} + book_options(), renew},
          {"users revoke", "Revoke a user's token", "ann", name + book_options(), revoke},
          {"users list", "List the users", "--home book", book_options(), list_users}};
}

}  // namespace clearday::cli
