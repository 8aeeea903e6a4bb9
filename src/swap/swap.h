// Start here. Overnight swap: every position that is open at a night's cut-off is charged or paid once.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ledger/import.h"
#include "ledger/ledger.h"

namespace clearday {

ImportCounts import_instruments(Book& book, const ImportRequest& request);
ImportCounts import_groups(Book& book, const ImportRequest& request);
ImportCounts import_account_groups(Book& book, const ImportRequest& request);
ImportCounts import_holidays(Book& book, const ImportRequest& request);
ImportCounts import_calendars(Book& book, const ImportRequest& request);
ImportCounts import_rates(Book& book, const ImportRequest& request);
ImportCounts import_fx(Book& book, const ImportRequest& request);
ImportCounts import_funding(Book& book, const ImportRequest& request);

/// Takes a snapshot, and records the opens and closes in it that the book does not have yet.
ImportCounts import_positions(Book& book, const ImportRequest& request);
ImportColumns position_event_columns();
ImportCounts import_position_events(Book& book, const ImportRequest& request);

bool has_positions(Database& database);

/// The first and the last of a night's cut-offs.
std::pair<Instant, Instant> cutoffs_of(Database& database, Date night);

struct SwapRun {
  enum class State : std::uint8_t { settled_now, settled_before, reversed, dry_run };

  State state = State::settled_now;
  std::uint64_t positions = 0;
  /// The net paid to clients, by currency, and how much of it stays on positions.
  std::map<std::string, Decimal> totals;
  std::map<std::string, Decimal> accrued;
  /// Positions of any settled night that would be charged otherwise today, because of what came later.
  Findings differences;
  /// Earlier nights that have days to charge and were never run.
  std::vector<std::string> skipped_nights;

  std::string describe() const;
};

/// Told of a new run inside the change that records it, so that it can offer the shards to other workers.
using ShareShards = std::function<void(Change&, std::int64_t run, std::size_t shards)>;

/// Freezes the night's inputs, prices every shard that is not yet priced, and posts all or nothing. A settled night is
/// never posted again. Refuses with Code::not_due before the cut-off, and with Code::missing_input for want of a rate.
SwapRun run_swap(Book& book, Date night, const ShareShards& share = {});

/// Does nothing if it is priced already, or lacks an input; the run itself will name that.
void price_shard(Book& book, std::int64_t run, std::size_t shard);

/// Accepts the inputs that hold the night for being far from the night before's, and gives them.
std::vector<std::string> confirm_night(Book& book, Date night);

struct Charge {
  std::string_view position;
  const Account& account;
  int days = 0;
  /// Positive pays the client.
  Money amount;
};

/// These visit in the order of position ids.
using ChargeVisitor = std::function<void(const Charge&)>;

/// Prices the night as the book stands, and writes nothing to it.
SwapRun dry_run_swap(Book& book, Date night, const ChargeVisitor& visit = {});
/// Nothing if the night is not settled.
void for_each_charge(Book& book, Date night, const ChargeVisitor& visit);
/// What has accrued on each position and is not posted, with no days.
void for_each_accrual(Book& book, const ChargeVisitor& visit);

/// Names and values, in the order in which a person would read them.
std::vector<std::pair<std::string, std::string>> explain_charge(Book& book, std::string_view position, Date night);

/// Holds each settlement against its entries, and each night against what its inputs give today. Gives the nights
/// that would be charged otherwise.
std::set<Date> verify_swap(Book& book, const Accounts& accounts, Findings& findings);

}  // namespace clearday
