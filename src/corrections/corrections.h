// Start here. Corrections: one person proposes, another approves, and each step is appended to the chain.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/listing.h"
#include "core/progress.h"
#include "corrections/record.h"
#include "formats/read_options.h"
#include "jobs/queue.h"

namespace clearday {

struct Request {
  std::string id;
  std::string type;
  /// As the user wrote them.
  Parameters parameters;
  std::string reason;
  std::string ticket;
  /// For a type that takes one.
  std::optional<Path> file;
  ReadOptions file_options;
  /// By default the user.
  std::string proposer;
};

/// Works out its exact effect, and records that. The same request again gives the correction as it now is, and the
/// same id with other content is refused. One that the policy lets pass is also carried out.
Correction propose(Book& book, const Request& request, Progress& progress);

/// The book's own proposal, with an id of its making. Nothing if it has made this one before, or it cannot be made.
std::optional<std::string> propose_once(Book& book, Request request);

enum class Execution : std::uint8_t { here, by_a_worker };

/// Refuses with Code::stale if the postings would now differ from those proposed. For one that is approved already,
/// it only goes on with what is left to do.
Correction approve(Book& book, std::string_view id, Execution execution, Progress& progress);

/// These two stop it for good. Any batches that are posted stay, and can be undone.
Correction reject(Book& book, std::string_view id, std::string_view note);
Correction withdraw(Book& book, std::string_view id, std::string_view note);

Correction pause(Book& book, std::string_view id);
/// Also for a bulk that failed part of the way.
Correction resume(Book& book, std::string_view id, Execution execution, Progress& progress);

/// For one that awaits approval, brings its preview's balances and statements up to date, or says why it could not
/// be approved now. For one that is under way, says what it waits for. Otherwise empty.
std::string review(Book& book, Correction& correction);

inline constexpr std::string_view correction_job_kind = "correction";
std::string execute_correction(Book& book, const Job& job);

std::vector<ListColumn> audit_columns();

/// A row for each link of the chain, with the details of those that record a user or a step of a correction.
void for_each_audit_row(Book& book, const std::function<void(std::span<const std::string_view>)>& visit);

}  // namespace clearday
