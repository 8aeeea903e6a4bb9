// The two kinds of file that hold entries.
#pragma once

#include "ledger/import.h"
#include "ledger/ledger.h"

namespace clearday {

enum class EntryFile : std::uint8_t { transfers, entries };
inline constexpr std::array<std::string_view, 2> entry_file_names = {"transfers", "entries"};

ImportColumns columns_of(EntryFile kind);

/// The source leaves out the rows that it rejects in `table`. All three arguments must outlive it.
EntrySource read_entry_file(EntryFile kind, InputTable& table, const Accounts& accounts, PostingRules& rules,
                            const Path& spill_folder);
EntrySource read_transfers(InputTable& table, const Accounts& accounts, PostingRules& rules);
EntrySource read_legs(InputTable& table, const Accounts& accounts, PostingRules& rules, const Path& spill_folder);

/// Why an entry cannot be posted under its id, and `remedy` where it differs from the one that has it.
std::string describe_conflict(EntryFile kind, const Entry& entry, const Appended& outcome, const Accounts& accounts,
                              std::string_view remedy);

/// An import that added entries.
struct EntryImport {
  std::int64_t number = 0;
  EntryFile kind = EntryFile::transfers;
  std::string file;
  std::int64_t first_entry = 0;
  std::int64_t last_entry = 0;
};

/// Those numbered from `first` to `last`.
std::vector<EntryImport> entry_imports(Database& database, std::int64_t first, std::int64_t last);

/// What their rows have in common.
class EntryReader {
 public:
  static constexpr std::size_t most_kind_bytes = 64;

  EntryReader(InputTable& table, const Accounts& accounts, PostingRules& rules)
      : table_(table), accounts_(accounts), rules_(rules) {}

  void read_texts(Row row, Entry& entry) {
    entry.id = table_.id(row, id_);
    if (entry.id.starts_with(own_entry_prefix))
      table_.cells().reject(row, id_, "starts as the book's own entries do; choose another");
    entry.reference = table_.text(row, reference_);
    entry.description = table_.text(row, description_);
    entry.kind = table_.text(row, kind_);
    if (!kind_) return;
    // Fee and fee are one kind.
    entry.kind = lower_case(entry.kind);
    if (entry.kind.size() > most_kind_bytes || entry.kind.find_first_of("\r\n") != std::string::npos)
      table_.cells().reject(row, *kind_, fmt::format("is not one line of up to {} bytes; shorten it", most_kind_bytes));
  }

  /// Null if the row is rejected for it.
  const Account* account(Row row, Column column, Instant time) {
    const Account* account = table_.account(row, column, accounts_);
    if (account == nullptr) return nullptr;
    if (account->id.starts_with("house:adjustments:"))
      table_.cells().reject(row, column, "takes only approved corrections; propose an adjustment");
    if (const std::optional<std::string> why = rules_.objection(*account, time))
      table_.cells().reject(row, column, *why);
    return account;
  }

 private:
  InputTable& table_;
  const Accounts& accounts_;
  PostingRules& rules_;
  Column id_ = table_.column("id");
  std::optional<Column> kind_ = table_.optional_column("kind");
  std::optional<Column> reference_ = table_.optional_column("reference");
  std::optional<Column> description_ = table_.optional_column("description");
};

}  // namespace clearday
