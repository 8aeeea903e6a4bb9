// Choosing accounts. A merchant who calls through the server is kept to their own here, and nowhere else.
#pragma once

#include "cli/command.h"
#include "ledger/accounts.h"

namespace clearday::cli {

Options account_filter_options();

class AccountChoice {
 public:
  AccountChoice(const Invocation& given, const Accounts& accounts, Instant now);

  /// A merchant's account is one that they own now, and did on each of the days that the question is about.
  bool may_see(const Account& account, const Period& days) const;
  /// One that the caller may not see is refused as if it were not there.
  const Account& named(std::string_view id) const;

  using DaysOf = std::function<Period(const Account&)>;
  /// The day that holds the instant.
  DaysOf day_at(Instant at) const;
  /// Those that the options choose and the caller may see, in the order of their ids.
  std::vector<const Account*> chosen(const DaysOf& days_of) const;
  AccountSet set_of(std::span<const Account* const> some) const;

 private:
  const Invocation& given_;
  const Accounts& accounts_;
  Instant now_;
};

/// Whether it has that part in any letter case. Any text has an empty one.
bool has_part(std::string_view text, std::string_view part);

}  // namespace clearday::cli
