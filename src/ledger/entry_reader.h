// What the rows of `import transfers` and `import entries` have in common.
#pragma once

#include "ledger/import.h"
#include "ledger/ledger.h"

namespace clearday {

class EntryReader {
 public:
  static constexpr std::size_t most_kind_bytes = 64;

  EntryReader(Import& import, const Accounts& accounts, LedgerWriter& ledger)
      : import_(import), accounts_(accounts), ledger_(ledger) {}

  void read_texts(Row row, Entry& entry) {
    entry.id = import_.id(row, id_);
    if (entry.id.starts_with(own_entry_prefix))
      import_.cells().reject(row, id_, "starts as the book's own entries do; choose another");
    entry.reference = import_.text(row, reference_);
    entry.description = import_.text(row, description_);
    entry.kind = import_.text(row, kind_);
    if (!kind_) return;
    // Fee and fee are one kind.
    entry.kind = lower_case(entry.kind);
    if (entry.kind.size() > most_kind_bytes || entry.kind.find_first_of("\r\n") != std::string::npos)
      import_.cells().reject(row, *kind_,
                             fmt::format("is not one line of up to {} bytes; shorten it", most_kind_bytes));
  }

  /// Null if the row is rejected for it.
  const Account* account(Row row, Column column, Instant time) {
    const Account* account = import_.account(row, column, accounts_);
    if (account == nullptr) return nullptr;
    if (const std::optional<std::string> why = ledger_.objection(*account, time))
      import_.cells().reject(row, column, *why);
    return account;
  }

 private:
  Import& import_;
  const Accounts& accounts_;
  LedgerWriter& ledger_;
  Column id_ = import_.column("id");
  std::optional<Column> kind_ = import_.optional_column("kind");
  std::optional<Column> reference_ = import_.optional_column("reference");
  std::optional<Column> description_ = import_.optional_column("description");
};

}  // namespace clearday
