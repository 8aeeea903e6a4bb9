// A row is a leg. The rows of an entry need not be together, so they are sorted by id first.

#include <ranges>

#include "core/sorter.h"
#include "ledger/entry_files.h"

namespace clearday {
namespace {

constexpr std::size_t sort_bytes = std::size_t{256} << 20;
constexpr std::size_t most_legs = 100'000;

/// It starts a sorted item. The id, kind, reference and description follow, each ended by a NUL.
struct LegRow {
  EntryLeg leg;
  Instant time;
  std::uint64_t line = 0;
};

std::string_view id_in(const SortItem& item) {
  const std::string_view texts = item.bytes.substr(sizeof(LegRow));
  return texts.substr(0, texts.find('\0'));
}

/// From `amount`, or else from `credit` and `debit`.
class AmountReader {
 public:
  explicit AmountReader(InputTable& table)
      : table_(table),
        raises_(table.optional_column("amount").or_else([&] { return table.optional_column("credit"); })),
        lowers_(table.optional_column("amount") ? std::nullopt : table.optional_column("debit")) {
    if (!raises_ || !lowers_) table.column("amount");
    if (table.optional_column("amount") && (table.optional_column("debit") || table.optional_column("credit")))
      throw Error(Code::bad_file,
                  "the file has an amount column beside debit or credit; keep one way of giving the amounts");
  }

  Money read(Row row, const Currency& currency) const {
    const Decimal credit = table_.maybe_decimal(row, raises_).value_or({});
    const Decimal debit = table_.maybe_decimal(row, lowers_).value_or({});
    const Column column = (debit.units != 0 ? lowers_ : raises_).value_or(0);
    Cells& cells = table_.cells();
    if (credit.units == 0 && debit.units == 0)
      cells.reject(row, column, "moves nothing; give an amount, or remove the row");
    if (credit.units != 0 && debit.units != 0) cells.reject(row, column, "stands beside a credit; give each a row");
    if (lowers_ && (credit.units < 0 || debit.units < 0))
      cells.reject(row, column, "is negative; write debits and credits without a sign");
    return cells.take(row, column, currency.exactly(credit - debit));
  }

 private:
  InputTable& table_;
  std::optional<Column> raises_;
  std::optional<Column> lowers_;
};

/// Puts sorted legs together into entries.
class Assembler {
 public:
  Assembler(InputTable& table, const Accounts& accounts) : table_(table), accounts_(accounts) {}

  void take_entry(SortedItems& items, EntryBatch& batch) {
    Entry entry{.id = std::string(id_in(items.front()))};
    std::vector<LegRow> rows;
    std::optional<std::string> problem;
    for (; !items.empty() && id_in(items.front()) == entry.id; items.pop()) {
      std::memcpy(static_cast<void*>(&rows.emplace_back()), items.front().bytes.data(), sizeof(LegRow));
      if (rows.back().time != rows.front().time) problem = "has rows with different times; give them one";
      if (rows.size() > most_legs)
        throw Error(Code::over_limit, "entry \"{}\" has more than {} legs; split it", excerpt(entry.id),
                    grouped(most_legs));
      std::string_view text = id_in(items.front());
      for (const auto& [field, name] :
           {std::pair(&entry.kind, "kind"), {&entry.reference, "reference"}, {&entry.description, "description"}}) {
        text = text.end() + 1;
        if (field->empty()) *field = text;
        if (!text.empty() && text != *field)
          problem = fmt::format("has rows that differ in {}; give it on one row, or the same on all", name);
      }
    }
    if (entry.kind.empty()) entry.kind = "entry";
    entry.time = rows.front().time;
    std::ranges::sort(rows, {}, &LegRow::leg);
    entry.legs = rows | std::views::transform(&LegRow::leg) | std::ranges::to<std::vector>();
    const auto line = static_cast<std::uint32_t>(std::ranges::min(rows, {}, &LegRow::line).line);
    if (!problem) problem = problem_with(entry.legs);
    if (problem) {
      table_.reject_line(line, fmt::format("entry \"{}\" {}", excerpt(entry.id), *problem));
      return;
    }
    batch.next() = std::move(entry);
    batch.keep(line);
  }

 private:
  std::optional<std::string> problem_with(std::span<const EntryLeg> sorted_legs) const {
    const auto is_twin = [](const auto& pair) { return pair.size() == 2 && pair.front() == pair.back(); };
    if (std::ranges::all_of(sorted_legs | std::views::chunk(2), is_twin))
      return "has every row twice; remove the repeats, or add them up";
    return imbalance(sorted_legs, accounts_).transform([](const auto& off) {
      return fmt::format("does not balance: its amounts in {} add up to {}; add the missing leg, or correct one",
                         off.first->code, to_string(off.second));
    });
  }

  InputTable& table_;
  const Accounts& accounts_;
};

}  // namespace

EntrySource read_legs(InputTable& table, const Accounts& accounts, PostingRules& rules, const Path& spill_folder) {
  const auto [id_column, account_column, time_column] = table.columns<3>();
  const std::optional<Column> currency_column = table.optional_column("currency");
  const AmountReader amounts(table);
  EntryReader reader(table, accounts, rules);

  const auto sorter = std::make_shared<Sorter>([](const SortItem& a, const SortItem& b) { return id_in(a) < id_in(b); },
                                               sort_bytes, spill_folder);
  Entry texts;
  const auto with_nul = [](const std::string& text) { return std::string_view(text.c_str(), text.size() + 1); };
  while (table.cells().next_block()) {
    for (const Row row : table.cells().rows()) {
      reader.read_texts(row, texts);
      const Instant time = table.cells().instant(row, time_column);
      const Account* account = reader.account(row, account_column, time);
      if (account == nullptr) continue;
      table.check_currency(row, currency_column, *account);
      const LegRow leg{{amounts.read(row, account->currency), account->number}, time, row.line};
      sorter->add(SortRank::of_text(texts.id), {{reinterpret_cast<const char*>(&leg), sizeof leg},
                                                with_nul(texts.id),
                                                with_nul(texts.kind),
                                                with_nul(texts.reference),
                                                with_nul(texts.description)});
    }
  }
  table.refuse_if_bad();
  sorter->finish();
  return [sorter, items = std::make_shared<SortedItems>(*sorter),
          assembler = Assembler(table, accounts)](EntryBatch& batch) mutable {
    while (!batch.is_full() && !items->empty()) assembler.take_entry(*items, batch);
  };
}

}  // namespace clearday
