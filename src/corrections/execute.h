// Carrying out what is approved.
#pragma once

#include "corrections/corrections.h"

namespace clearday {

/// The proposer or approver, where that is the book itself.
inline constexpr std::string_view by_policy = "(policy)";
inline constexpr std::string_view by_verify = "(verify)";

/// `may_approve` runs under the lock, and gives the approver's name, or nothing to leave it as it is.
void approve_and_execute(Book& book, Correction& correction, Role needed, Execution execution, Progress& progress,
                         const std::function<std::optional<std::string>(Change&)>& may_approve);

/// Goes on with a correction that is approved or running, as far as it can.
void execute_here(Book& book, Correction& correction, Progress& progress);

/// Has a worker take it up now.
void queue_execution(Change& change, const Correction& correction);

/// The id of one that was approved earlier, shares an account with it and is not finished.
std::optional<std::string> earlier_on_its_accounts(Database& database, const Correction& correction);

}  // namespace clearday
