#include <ranges>

#include "ledger/import.h"
#include "ledger/ledger.h"

namespace clearday {
namespace {

class TransferReader {
 public:
  TransferReader(Import& import, const Accounts& accounts)
      : import_(import), cells_(import.cells()), accounts_(accounts) {}

  /// Nothing if the row is bad.
  std::optional<Entry> read(Row row) {
    Entry entry{.id = import_.id(row, id_), .kind = "transfer"};
    if (entry.id.starts_with(own_entry_prefix))
      cells_.reject(row, id_, "starts as the book's own entries do; choose another");
    const Account* from = cells_.take(row, from_, accounts_.find(cells_.id(row, from_)));
    const Account* to = cells_.take(row, to_, accounts_.find(cells_.id(row, to_)));
    const Decimal amount = import_.above_zero(row, amount_);
    entry.time = cells_.instant(row, time_);
    if (from == nullptr || to == nullptr) return std::nullopt;

    if (from == to) cells_.reject(row, to_, "is also the account that pays; name two accounts");
    for (const Account* account : {from, to}) {
      if (equal_ignoring_case(cells_.raw(row, currency_), account->currency.code)) continue;
      cells_.reject(row, currency_,
                    fmt::format("is not the {} of account {}; correct one of them", account->currency.code,
                                excerpt(account->id)));
    }
    const Money money = cells_.take(row, amount_, from->currency.exactly(amount));
    if (cells_.is_rejected(row)) return std::nullopt;
    entry.legs = {{from->number, -money}, {to->number, money}};
    return entry;
  }

  Column column_that_differs(const Entry& entry, const Appended& outcome) const {
    if (outcome.conflict == "time") return time_;
    if (outcome.conflict != "legs") return id_;
    const std::vector<Posting> stored = decode_legs(std::get<std::string>(outcome.stored));
    if (stored.front().account != entry.legs.front().account) return from_;
    return stored.back().account != entry.legs.back().account ? to_ : amount_;
  }

 private:
  Import& import_;
  Cells& cells_;
  const Accounts& accounts_;
  Column id_ = import_.column("id");
  Column from_ = import_.column("from");
  Column to_ = import_.column("to");
  Column amount_ = import_.column("amount");
  Column currency_ = import_.column("currency");
  Column time_ = import_.column("time");
};

}  // namespace

ImportCounts import_transfers(Book& book, const ImportRequest& request) {
  Import import(book, "transfers", request, {"id", "from", "to", "amount", "currency", "time"}, {"amount"});
  const Accounts accounts(book);
  TransferReader reader(import, accounts);
  LedgerWriter ledger(import.change(), accounts);
  while (import.cells().next_block()) {
    std::vector<Row> rows;
    std::vector<Entry> entries;
    for (const Row row : import.cells().rows()) {
      std::optional<Entry> entry = reader.read(row);
      if (!entry) continue;
      rows.push_back(row);
      entries.push_back(*std::move(entry));
    }
    for (const auto [row, entry, outcome] : std::views::zip(rows, entries, ledger.post(entries))) {
      import.account_for(row, outcome, reader.column_that_differs(entry, outcome));
    }
  }
  return import.commit([&] { ledger.finish(); });
}

}  // namespace clearday
