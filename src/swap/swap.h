// Start here. Overnight swap: every position that is open at a night's cut-off is charged or paid once.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ledger/import.h"
#include "ledger/ledger.h"

namespace clearday {

ImportCounts import_instruments(Book& book, const ImportRequest& request);
ImportCounts import_rates(Book& book, const ImportRequest& request);
ImportCounts import_fx(Book& book, const ImportRequest& request);

/// Takes a snapshot, and records the opens and closes in it that the book does not have yet.
ImportCounts import_positions(Book& book, const ImportRequest& request);

struct Charge {
  std::string position;
  const Account* account = nullptr;
  int days = 0;
  /// Positive pays the client.
  Money amount;
};

struct SwapRun {
  bool was_settled = false;
  std::uint64_t positions = 0;
  /// The net paid to clients, by currency.
  std::map<std::string, Decimal> totals;
  /// For a night that was settled: positions that would be charged otherwise today, because of what came later.
  Findings differences;

  std::string describe() const;
};

/// Instruments that share a cut-off. Night D ends with day D of `nights`.
struct SwapCalendar {
  LocalDays nights;
  Date first_night;
};

std::vector<SwapCalendar> swap_calendars(Database& database);

/// Prices the night and posts one entry for each account, all or none. A settled night is never posted again.
/// Refuses with Code::not_due before the cut-off, and with Code::missing_input for want of a rate.
SwapRun run_swap(Book& book, Date night);

bool has_positions(Book& book);

/// What was charged, in the order of position ids. Nothing if the night is not settled.
void for_each_charge(Book& book, const Accounts& accounts, Date night, const std::function<void(const Charge&)>& visit);

/// Holds each settled night's charges against its entries, and against what its positions and rates give today.
void verify_swap(Book& book, const Accounts& accounts, Findings& findings);

}  // namespace clearday
