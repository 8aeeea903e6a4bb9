// Running a correction's plan: for people to read, or into the ledger.
#pragma once

#include "corrections/type.h"

namespace clearday {

struct Forecast {
  Preview preview;
  std::vector<std::string> digests;
  std::vector<AccountNumber> accounts;
  /// The sum of its positive legs, by currency.
  std::map<std::string, Decimal> gross;
};

/// Changes nothing. Refuses a correction that cannot be made, would do nothing, or takes a client too low unasked.
Forecast forecast(Book& book, const Correction& correction);

/// Posts the next batch and appends its event. Refuses with Code::stale if that is not what was proposed.
/// Gives the number of its entries.
std::int64_t post_next_batch(Book& book, Change& change, Accounts& accounts, Correction& correction,
                             std::optional<std::int64_t> prepared);

[[noreturn]] void refuse_as_stale(const Correction& correction);

}  // namespace clearday
