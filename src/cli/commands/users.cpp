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
  return print_token(given, add_user(book, {.name = given.value("name"),
                                            .role = role,
                                            .owner = given.text("--owner").value_or(""),
                                            .account = given.text("--account").value_or("")}));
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

Status show_own(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const User user = given.caller() != nullptr ? given.caller()->user
                                              : user_with(book.database(), given.address(Access::read).credential);
  Record(given.json())
      .add("name", user.name)
      .add("role", name_among(user.role, role_names))
      .add("owner", user.owner)
      .add("account", user.account)
      .finish();
  return Status::done;
}

Status list_users(const Invocation& given) {
  Book book = given.open_book(Access::read);
  List list({{"name"}, {"role"}, {"token"}, {"owner"}, {"account"}}, List::style_for(given.json()));
  for (const auto& [name, user] : read_users(book.database()))
    list.add({name, name_among(user.role, role_names), user.token_hash.empty() ? "revoked" : "active", user.owner,
              user.account});
  list.finish();
  return Status::done;
}

}  // namespace

std::vector<Command> users_commands() {
  const Options name = {{"name", "NAME", "The user", Option::Use::required}};
  return {{"users add", "Add a user, and show their token once. The first must be an admin", "ann --role approver",
           name +
               Options{{"--role", "ROLE", "viewer, operator, approver, admin or merchant", Option::Use::required},
                       {"--owner", "NAME", "A merchant sees the accounts of this owner"},
                       {"--account", "ID", "Or this one account"}} +
               book_options(),
           add},
          {"users renew", "Give a user a new token in place of the old, and perhaps another role", "ann",
           name + Options{{"--role", "ROLE", "Their new role"}} + book_options(), renew},
          {"users revoke", "Revoke a user's token", "ann", name + book_options(), revoke},
          {"users me", "Show whose token this is", "--home book", book_options(), show_own},
          {"users list", "List the users", "--home book", book_options(), list_users}};
}

}  // namespace clearday::cli
