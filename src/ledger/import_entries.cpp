#include "ledger/entry_files.h"

namespace clearday {
namespace {

/// Like `amount "10.00"`.
std::string transfer_cell_that_differs(const Entry& entry, const Appended& outcome, const Accounts& accounts) {
  const auto cell = [](std::string_view name, std::string_view text) {
    return fmt::format("{} \"{}\"", name, excerpt(text));
  };
  if (outcome.conflict == "time") return cell("time", to_string(entry.time));
  if (outcome.conflict == "kind") return cell("kind", entry.kind);
  if (outcome.conflict == "reference") return cell("reference", entry.reference);
  if (outcome.conflict == "description") return cell("description", entry.description);
  std::vector<EntryLeg> stored;
  decode_legs(outcome.stored, stored);
  if (stored.size() != 2) return "the row";
  const Account& to = accounts[entry.legs.back().account];
  if (stored.front().account != entry.legs.front().account)
    return cell("from", accounts[entry.legs.front().account].id);
  return stored.back().account != to.number ? cell("to", to.id)
                                            : cell("amount", to.currency.format(entry.legs.back().amount));
}

ImportCounts import_file(Book& book, const ImportRequest& request, EntryFile kind) {
  const std::string_view what = name_among(kind, entry_file_names);
  Import import(book, what, request, columns_of(kind), Feed::entries);
  const Accounts accounts(book);
  const std::int64_t first = last_entry(book.database()) + 1;
  LedgerWriter ledger(import.change(), accounts);
  ledger.post_all(read_entry_file(kind, import, accounts, ledger.rules(), book.home()),
                  [&](const Entry& entry, std::uint32_t line, const Appended& outcome) {
                    if (!import.count(outcome))
                      import.reject_line(line,
                                         describe_conflict(kind, entry, outcome, accounts, import.conflict_remedy));
                  });
  ImportCounts& counts = import.counts();
  counts.booked_later = ledger.booked_later();
  return import.commit([&] {
    ledger.finish();
    if (counts.added > 0)
      import.change().append(
          "imports", {what, excerpt(request.path.filename().string(), 200), first, last_entry(book.database())});
  });
}

}  // namespace

std::string describe_conflict(EntryFile kind, const Entry& entry, const Appended& outcome, const Accounts& accounts,
                              std::string_view remedy) {
  const std::string id = excerpt(entry.id);
  if (outcome.conflict == LedgerWriter::reversed)
    return fmt::format(
        "id \"{}\" was reversed or corrected, and is never imported again; remove the row, or use a new id", id);
  if (kind == EntryFile::transfers)
    return fmt::format("{} differs from what was already given under the id \"{}\"; {}",
                       transfer_cell_that_differs(entry, outcome, accounts), id, remedy);
  return fmt::format("entry \"{}\" differs in its {} from what was already given under the same id; {}", id,
                     outcome.conflict, remedy);
}

ImportColumns columns_of(EntryFile kind) {
  if (kind == EntryFile::transfers)
    return {{"id", "from", "to", "amount", "currency", "time"}, {"kind", "reference", "description"}, {"amount"}};
  return {{"id", "account", "time"},
          {"amount", "debit", "credit", "currency", "kind", "reference", "description"},
          {"amount", "debit", "credit"}};
}

EntrySource read_entry_file(EntryFile kind, InputTable& table, const Accounts& accounts, PostingRules& rules,
                            const Path& spill_folder) {
  return kind == EntryFile::transfers ? read_transfers(table, accounts, rules)
                                      : read_legs(table, accounts, rules, spill_folder);
}

std::vector<EntryImport> entry_imports(Database& database, std::int64_t first, std::int64_t last) {
  std::vector<EntryImport> imports;
  database.query(
      "SELECT seq, kind, file, first_entry, last_entry FROM imports WHERE seq BETWEEN $1 AND $2 ORDER BY seq",
      {first, last}, [&](const ResultRow& row) {
        imports.emplace_back(row.integer(0), row.text(1) == "entries" ? EntryFile::entries : EntryFile::transfers,
                             row.string(2), row.integer(3), row.integer(4));
      });
  return imports;
}

ImportCounts import_transfers(Book& book, const ImportRequest& request) {
  return import_file(book, request, EntryFile::transfers);
}
ImportCounts import_entries(Book& book, const ImportRequest& request) {
  return import_file(book, request, EntryFile::entries);
}

}  // namespace clearday
