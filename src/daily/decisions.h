// What people decide about breaks. None of it moves money.
#pragma once

#include <variant>

#include "daily/breaks.h"

namespace clearday {

enum class Decision : std::uint8_t { assign, note, explain, reopen, unmatch };
inline constexpr std::array<std::string_view, 5> decision_names = {"assign", "note", "explain", "reopen", "unmatch"};

struct DecisionRequest {
  Decision decision = Decision::note;
  /// A filter takes only the breaks that the decision applies to. One that is named and cannot take it is refused.
  std::variant<std::vector<std::int64_t>, BreakFilter> breaks;
  std::string note;
  std::string assignee;
  /// By default the user.
  std::string actor;
};

/// For all of them or none. Gives how many it changed: one that is as the decision would leave it is not.
std::uint64_t decide(Book& book, const DecisionRequest& request);

/// Each group is of one leg and currency, and its differences cancel out unless `allows_difference`.
std::uint64_t match_by_hand(Book& book, std::span<const std::vector<std::int64_t>> groups, std::string_view note,
                            bool allows_difference);

}  // namespace clearday
