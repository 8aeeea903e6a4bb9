// Charges and accruals, listed in the order of position ids.
#include "core/sorter.h"
#include "swap/settle.h"

namespace clearday {
namespace {

class ChargeSorter {
 public:
  ChargeSorter(const Book& book, const Accounts& accounts)
      : accounts_(accounts),
        sorter_([](const SortItem& a, const SortItem& b) { return id_in(a) < id_in(b); }, std::size_t{256} << 20,
                book.home()) {}

  void add(std::string_view position, AccountNumber account, Price price) {
    const Numbers numbers = {account, price.days, price.amount.minor_units};
    sorter_.add(SortRank::of_text(position),
                {{reinterpret_cast<const char*>(numbers.data()), sizeof numbers}, position});
  }

  void add_if_charge(const Line& line) {
    if (line.price.is_charge()) add(line.id, line.account, line.price);
  }

  void visit_all(const ChargeVisitor& visit) {
    sorter_.finish();
    for (SortedItems items(sorter_); !items.empty(); items.pop()) {
      Numbers numbers{};
      std::memcpy(numbers.data(), items.front().bytes.data(), sizeof numbers);
      visit({id_in(items.front()), accounts_[numbers[0]], static_cast<int>(numbers[1]), {numbers[2]}});
    }
  }

 private:
  using Numbers = std::array<std::int64_t, 3>;
  static std::string_view id_in(const SortItem& item) { return item.bytes.substr(sizeof(Numbers)); }

  const Accounts& accounts_;
  Sorter sorter_;
};

}  // namespace

SwapRun dry_run_swap(Book& book, Date night, const ChargeVisitor& visit) {
  const Transaction snapshot = book.snapshot();
  refuse_unless_due(book, night);
  const Accounts accounts(book);
  ChargeSorter charges(book, accounts);
  SwapRun result{SwapRun::State::dry_run};
  const bool is_first = !current_settlement(book.database(), night);
  price_unrecorded(book, accounts, night, is_first, [&](std::size_t, std::span<const Line> lines) {
    for (const Line& line : visit ? lines : lines.first(0)) charges.add_if_charge(line);
  }).summarise(result);
  charges.visit_all(visit);
  return result;
}

void for_each_charge(Book& book, Date night, const ChargeVisitor& visit) {
  const Transaction snapshot = book.snapshot();
  const std::optional<NightSettlement> settlement = current_settlement(book.database(), night);
  if (!settlement || !settlement->run) return;
  const Accounts accounts(book);
  ChargeSorter charges(book, accounts);
  for_each_line(book, *settlement->run, LineFile::Detail::all, [&](const Line& line) { charges.add_if_charge(line); });
  charges.visit_all(visit);
}

void for_each_accrual(Book& book, const ChargeVisitor& visit) {
  const Transaction snapshot = book.snapshot();
  const Accounts accounts(book);
  ChargeSorter accruals(book, accounts);
  const std::optional<Run> run = last_carrying_run(book.database());
  if (run) {
    for_each_line(book, run->number, LineFile::Detail::all, [&](const Line& line) {
      if (line.accrued != Money{}) accruals.add(line.id, line.account, {0, line.accrued});
    });
  }
  book.database().scan("SELECT id, account, accrued FROM positions WHERE seq > $1 AND accrued IS NOT NULL",
                       {run ? run->shard_ends.back() : 0},
                       [&](const ResultRow& row) { accruals.add(row.text(0), row.integer(1), {0, row.money(2)}); });
  accruals.visit_all(visit);
}

}  // namespace clearday
