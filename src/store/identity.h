// Who is writing. Identity comes from a token, of which the book keeps only a hash.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "store/database.h"

namespace clearday {

/// Each may do all that the one before may. A merchant reads only their own accounts and statements.
enum class Role : std::uint8_t { merchant, viewer, operator_role, approver, admin };
inline constexpr std::array<std::string_view, 5> role_names = {"merchant", "viewer", "operator", "approver", "admin"};

struct User {
  std::string name;
  Role role = Role::viewer;
  /// Empty once it is revoked.
  std::string token_hash;
  /// A merchant has one of these: all the accounts of an owner, or one account.
  std::string owner;
  std::string account;

  /// Refuses with Code::forbidden.
  void require(Role needed) const;
};

struct Credential {
  std::string token_hash;
  /// For work that the book does by itself, as an operator. It is in brackets, as no user's name can be.
  std::string own_name;

  static Credential of_token(std::string_view token);
};

std::map<std::string, User, std::less<>> read_users(Database& database);

/// Refuses with Code::unauthenticated.
User user_with(Database& database, const Credential& credential);

/// The name of the user, who must have at least that role. Empty in a book that has no users.
std::string identify(Database& database, const Credential& credential, Role needed);

}  // namespace clearday
