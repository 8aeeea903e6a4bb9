// Changing what an account's terms are from a day on, and following tzdata as it changes.
#pragma once

#include "ledger/import.h"

namespace clearday {

/// As a floor or an owner, it takes the one that there was away.
inline constexpr std::string_view no_value = "none";

/// The columns of a file that give terms. An empty cell gives nothing.
class TermsReader {
 public:
  explicit TermsReader(Import& import) : import_(import) {}
  TermsChange read(Row row, const Currency& currency) const;

 private:
  Import& import_;
  std::optional<Column> name_ = import_.optional_column("name");
  std::optional<Column> zone_ = import_.optional_column("timezone");
  std::optional<Column> cutoff_ = import_.optional_column("cutoff");
  std::optional<Column> cutoff_ends_day_ = import_.optional_column("cutoff_ends_day");
  std::optional<Column> owner_ = import_.optional_column("owner");
  std::optional<Column> floor_ = import_.optional_column("floor");
};

/// `given` may look at the account. False if the book already had the change.
/// Refuses a day that is locked or that has a statement, since its end would move.
bool change_terms(Book& book, std::string_view account, Date effective,
                  const std::function<TermsChange(const Account&)>& given);

/// Moves the boundaries that are still to come to where this tzdata has them.
void follow_tzdata(Change& change, const Accounts& accounts);

}  // namespace clearday
