// Who is writing. Identity comes from a token, of which the book keeps only a hash.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "store/database.h"

namespace clearday {

/// Each may do all that the one before may.
enum class Role : std::uint8_t { viewer, operator_role, approver, admin };
inline constexpr std::array<std::string_view, 4> role_names = {"viewer", "operator", "approver", "admin"};

struct User {
  Role role = Role::viewer;
  /// Empty once it is revoked.
  std::string token_hash;
};

std::map<std::string, User, std::less<>> read_users(Database& database);
std::string hash_of_token(std::string_view token);

/// The name of the token's user, who must have at least that role. Empty in a book that has no users.
std::string identify(Database& database, std::string_view token, Role needed);

}  // namespace clearday
