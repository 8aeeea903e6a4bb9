#include "ledger/entry_files.h"

namespace clearday {
namespace {

class TransferReader {
 public:
  TransferReader(InputTable& table, const Accounts& accounts, PostingRules& rules)
      : table_(table), cells_(table.cells()), common_(table, accounts, rules) {}

  /// False if the row is bad.
  bool read(Row row, Entry& entry) {
    common_.read_texts(row, entry);
    if (entry.kind.empty()) entry.kind = "transfer";
    entry.time = cells_.instant(row, time_);
    const Account* from = common_.account(row, from_, entry.time);
    const Account* to = common_.account(row, to_, entry.time);
    const Decimal amount = table_.above_zero(row, amount_);
    if (from == nullptr || to == nullptr) return false;

    if (from == to) cells_.reject(row, to_, "is also the account that pays; name two accounts");
    table_.check_currency(row, currency_, *from);
    table_.check_currency(row, currency_, *to);
    const Money money = cells_.take(row, amount_, from->currency.exactly(amount));
    entry.legs = {{-money, from->number}, {money, to->number}};
    return !cells_.is_rejected(row);
  }

 private:
  InputTable& table_;
  Cells& cells_;

  EntryReader common_;
  Column from_ = table_.column("from");
  Column to_ = table_.column("to");
  Column amount_ = table_.column("amount");
  Column currency_ = table_.column("currency");
  Column time_ = table_.column("time");
};

}  // namespace

EntrySource read_transfers(InputTable& table, const Accounts& accounts, PostingRules& rules) {
  return [&table, reader = TransferReader(table, accounts, rules)](EntryBatch& batch) mutable {
    while (!batch.is_full() && table.cells().next_block()) {
      for (const Row row : table.cells().rows()) {
        if (reader.read(row, batch.next())) batch.keep(row.line);
      }
    }
  };
}

}  // namespace clearday
