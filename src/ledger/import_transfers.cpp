#include "ledger/entry_reader.h"

namespace clearday {
namespace {

class TransferReader {
 public:
  TransferReader(Import& import, const Accounts& accounts, LedgerWriter& ledger)
      : import_(import), cells_(import.cells()), accounts_(accounts), common_(import, accounts, ledger) {}

  /// False if the row is bad.
  bool read(Row row, Entry& entry) {
    common_.read_texts(row, entry);
    if (entry.kind.empty()) entry.kind = "transfer";
    entry.time = cells_.instant(row, time_);
    const Account* from = common_.account(row, from_, entry.time);
    const Account* to = common_.account(row, to_, entry.time);
    const Decimal amount = import_.above_zero(row, amount_);
    if (from == nullptr || to == nullptr) return false;

    if (from == to) cells_.reject(row, to_, "is also the account that pays; name two accounts");
    import_.check_currency(row, currency_, *from);
    import_.check_currency(row, currency_, *to);
    const Money money = cells_.take(row, amount_, from->currency.exactly(amount));
    entry.legs = {{-money, from->number}, {money, to->number}};
    return !cells_.is_rejected(row);
  }

  /// Like `amount "10.00"`.
  std::string cell_that_differs(const Entry& entry, const Appended& outcome) const {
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
    const Account& to = accounts_[entry.legs.back().account];
    if (stored.front().account != entry.legs.front().account)
      return cell("from", accounts_[entry.legs.front().account].id);
    return stored.back().account != to.number ? cell("to", to.id)
                                              : cell("amount", to.currency.format(entry.legs.back().amount));
  }

 private:
  Import& import_;
  Cells& cells_;
  const Accounts& accounts_;
  EntryReader common_;
  Column from_ = import_.column("from");
  Column to_ = import_.column("to");
  Column amount_ = import_.column("amount");
  Column currency_ = import_.column("currency");
  Column time_ = import_.column("time");
};

}  // namespace

ImportCounts import_transfers(Book& book, const ImportRequest& request) {
  Import import(book, "transfers", request,
                {{"id", "from", "to", "amount", "currency", "time"}, {"kind", "reference", "description"}, {"amount"}},
                Feed::entries);
  const Accounts accounts(book);
  LedgerWriter ledger(import.change(), accounts);
  TransferReader reader(import, accounts, ledger);
  ledger.post_all(
      [&](LedgerWriter::Batch& batch) {
        while (!batch.is_full() && import.cells().next_block()) {
          for (const Row row : import.cells().rows()) {
            if (reader.read(row, batch.next())) batch.keep(row.line);
          }
        }
      },
      [&](const Entry& entry, std::uint32_t line, const Appended& outcome) {
        if (import.count(outcome)) return;
        import.reject_line(
            line, fmt::format("{} differs from what was already given under the id \"{}\"; {}",
                              reader.cell_that_differs(entry, outcome), excerpt(entry.id), import.conflict_remedy));
      });
  import.counts().booked_later = ledger.booked_later();
  return import.commit([&] { ledger.finish(); });
}

}  // namespace clearday
