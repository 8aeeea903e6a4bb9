// A correction as the book keeps it. What was proposed never changes; all that happens to it is an appended event.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/book.h"

namespace clearday {

enum class CorrectionState : std::uint8_t {
  proposed,
  approved,
  rejected,
  withdrawn,
  /// Some of its batches are posted.
  running,
  paused,
  done,
  failed,
  undone,
};
inline constexpr std::array<std::string_view, 9> correction_state_names = {
    "proposed", "approved", "rejected", "withdrawn", "running", "paused", "done", "failed", "undone"};

using Parameters = std::map<std::string, std::string, std::less<>>;
using TextTable = std::vector<std::vector<std::string>>;

/// What a correction would do, for a person to read. Its tables hold only the first or largest few.
struct Preview {
  std::uint64_t entries = 0;
  std::uint64_t statements_revised = 0;
  /// By the names in `preview_tables`.
  std::map<std::string, TextTable> tables;
};

/// Each table's name, and then its columns.
inline const TextTable& preview_tables() {
  static const TextTable tables = {{"effects", "effect"},
                                   {"totals", "currency", "credits", "debits"},
                                   {"postings", "account", "amount", "currency", "booked", "what"},
                                   {"largest", "account", "amount", "currency", "booked", "what"},
                                   {"balances", "account", "currency", "before", "after"},
                                   {"goes_below", "warning"},
                                   {"statements", "statement"}};
  return tables;
}

struct CorrectionEvent {
  CorrectionState state = CorrectionState::proposed;
  Instant time;
  std::string actor;
  std::string note;
  /// Where it posted a batch: the numbers of its entries, and some balances before and after.
  std::optional<std::pair<std::int64_t, std::int64_t>> entries;
  TextTable balances;
};

struct Correction {
  std::int64_t number = 0;
  std::string id;
  std::string type;
  Parameters parameters;
  std::string reason;
  std::string ticket;
  /// What it works on, such as "import 3", where only the latest correction of that may be undone.
  std::string subject;
  Preview preview;
  /// For each batch, of its accounts, amounts and any dates. Approval is bound to these.
  std::vector<std::string> digests;
  /// Those that it posts to, but for the house's, in order.
  std::vector<std::int64_t> accounts;
  /// A user's file, in batches. Only a correction that is not yet recorded holds them; see `rows_of`.
  std::vector<std::string> rows;
  std::vector<CorrectionEvent> events;

  std::optional<std::string> parameter(std::string_view name) const;
  CorrectionState state() const { return events.back().state; }
  std::string_view state_name() const { return name_among(state(), correction_state_names); }
  const std::string& proposer() const { return events.front().actor; }
  const CorrectionEvent* first_event(CorrectionState wanted) const;
  /// The entries of each batch that is posted.
  std::vector<std::pair<std::int64_t, std::int64_t>> posted_batches() const;
  /// Approved, and neither finished nor given up.
  bool is_under_way() const;
};

/// `condition` is SQL. In the order in which they were proposed, inside a transaction.
void for_each_correction(Database& database, std::string_view condition, Database::Parameters parameters,
                         const std::function<void(Correction&)>& visit);
void for_each_correction(Database& database, std::optional<CorrectionState> state, const Page& page,
                         const std::function<void(Correction&)>& visit);
/// The numbers of those in that state, in order.
std::vector<std::int64_t> corrections_in(Database& database, CorrectionState state);
std::optional<Correction> find_correction(Database& database, std::string_view id);
/// These two refuse with Code::not_found.
Correction correction_named(Database& database, std::string_view id);
Correction correction_numbered(Database& database, std::int64_t number);
/// Reads those that it does not have yet.
void refresh_events(Database& database, Correction& correction);

std::string rows_of(Database& database, const Correction& correction, std::size_t batch);
std::size_t count_row_batches(Database& database, const Correction& correction);

void record_correction(Change& change, Correction& correction);
/// An event with no actor is by the change's user.
void add_event(Change& change, Correction& correction, CorrectionEvent event);

}  // namespace clearday
