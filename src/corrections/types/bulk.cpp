// A file of adjustments and reversals. Its rows are put in the order of their accounts, so that a batch updates few
// balances, and an account's credits come before its debits.
#include <boost/unordered/unordered_flat_set.hpp>
#include <ranges>

#include "core/packed.h"
#include "corrections/type.h"
#include "ledger/input_table.h"

namespace clearday {
namespace {

constexpr std::size_t most_rows = 2'000'000;
/// Other writers wait for one batch at most.
constexpr std::size_t usual_batch_rows = 16'384;
constexpr std::size_t most_batches = 10'000;

struct BulkRow {
  AccountNumber account = 0;
  Money amount;
  /// The entry to reverse, or zero.
  std::int64_t entry = 0;
  std::string description;
};

class BulkReader {
 public:
  BulkReader(Book& book, const Path& path, const ReadOptions& options)
      : table_(path, options, {{}, {"account", "amount", "entry", "currency", "description", "id"}, {"amount"}}),
        database_(book.database()),
        accounts_(book) {
    if (!entry_ || account_ || amount_)
      std::tie(account_, amount_) = std::pair(table_.column("account"), table_.column("amount"));
  }

  std::vector<BulkRow> read() && {
    while (cells_.next_block()) {
      std::multimap<std::string_view, Row> reversals;
      for (const Row row : cells_.rows()) {
        if (id_ && !ids_.emplace(table_.id(row, *id_)).second)
          cells_.reject(row, *id_, "comes twice; remove one, or give it its own id");
        const std::string_view entry = table_.text(row, entry_);
        entry.empty() ? read_adjustment(row) : void(reversals.emplace(entry, row));
      }
      read_reversals(reversals);
      if (rows_.size() > most_rows)
        throw Error(Code::over_limit, "a bulk may have up to {} rows; split it", grouped(most_rows));
    }
    table_.refuse_if_bad();
    return std::move(rows_);
  }

 private:
  void read_adjustment(Row row) {
    if (!account_ || !amount_) {
      cells_.reject(row, entry_.value_or(0), "is empty; name the entry to reverse");
      return;
    }
    const Account* account = table_.account(row, *account_, accounts_);
    if (account == nullptr) return;
    if (account->is_control) cells_.reject(row, *account_, "is a control account; name one of its sub-accounts");
    table_.check_currency(row, currency_, *account);
    const Money amount = cells_.take(row, *amount_, account->currency.exactly(cells_.decimal(row, *amount_)));
    if (amount == Money{}) cells_.reject(row, *amount_, "moves nothing; remove the row");
    rows_.emplace_back(account->number, amount, 0, std::string(table_.text(row, description_)));
  }

  void read_reversals(const std::multimap<std::string_view, Row>& reversals) {
    std::map<std::string, StoredEntry, std::less<>> stored;
    for_each_entry_with(database_, "id", reversals | std::views::keys | std::ranges::to<std::vector<Value>>(),
                        [&](const StoredEntry& entry) { stored.emplace(entry.id, entry); });
    const Column column = entry_.value_or(0);
    for (const auto& [id, row] : reversals) {
      const auto found = stored.find(id);
      if (!table_.text(row, account_).empty() || !table_.text(row, amount_).empty())
        cells_.reject(row, column, "stands beside an account or amount; a row either reverses or adjusts");
      if (found == stored.end() || id.starts_with(own_entry_prefix)) {
        cells_.reject(row, column, "is not an entry that was given to the book");
      } else if (!reversed_.insert(found->second.seq).second) {
        cells_.reject(row, column, "comes twice; remove one");
      } else {
        rows_.emplace_back(std::ranges::max(found->second.legs, {}, &EntryLeg::account).account, Money{},
                           found->second.seq);
      }
    }
  }

  InputTable table_;
  Cells& cells_ = table_.cells();
  Database& database_;
  Accounts accounts_;
  std::optional<Column> account_ = table_.optional_column("account");
  std::optional<Column> amount_ = table_.optional_column("amount");
  std::optional<Column> entry_ = table_.optional_column("entry");
  std::optional<Column> currency_ = table_.optional_column("currency");
  std::optional<Column> description_ = table_.optional_column("description");
  std::optional<Column> id_ = table_.optional_column("id");
  boost::unordered_flat_set<std::string> ids_;
  boost::unordered_flat_set<std::int64_t> reversed_;
  std::vector<BulkRow> rows_;
};

void read_file(Book& book, Correction& correction, const Path& path, const ReadOptions& options) {
  std::vector<BulkRow> rows = BulkReader(book, path, options).read();
  std::ranges::sort(rows, {}, [](const BulkRow& row) {
    return std::tuple(row.account, row.entry, -row.amount, std::string_view(row.description));
  });
  const std::size_t per_second = correction.parameter("rate")
                                     .transform([](const std::string& text) { return std::stoul(text); })
                                     .value_or(usual_batch_rows);
  const std::size_t size = std::max(std::min(per_second, usual_batch_rows), 1 + (rows.size() / most_batches));
  std::size_t in_batch = 0;
  AccountNumber before = 0;
  for (const BulkRow& row : rows) {
    if (correction.rows.empty() || in_batch >= (row.account == before ? 2 * size : size)) {
      correction.rows.emplace_back();
      in_batch = 0;
    }
    std::string& bytes = correction.rows.back();
    for (const std::int64_t number : {row.account, row.amount.minor_units, row.entry}) pack(bytes, number);
    pack_text(bytes, row.description);
    ++in_batch;
    before = row.account;
  }
}

void remark_on_twins(Plan& plan) {
  for_each_correction(
      plan.database, "type = 'bulk' AND seq <> $1 AND parameters LIKE $2",
      {plan.correction.number, '%' + plan.value("file") + '%'}, [&](const Correction& twin) {
        plan.remark(fmt::format("Has the very same rows as {}, which is {}", excerpt(twin.id), twin.state_name()));
      });
}

void plan(Plan& plan) {
  if (plan.batch == 0 && plan.change == nullptr) remark_on_twins(plan);
  const std::string bytes = rows_of(plan.database, plan.correction, plan.batch);
  std::vector<std::int64_t> to_reverse;
  for (std::string_view rest = bytes; !rest.empty();) {
    const BulkRow row{unpack(rest), {unpack(rest)}, unpack(rest), std::string(unpack_text(rest))};
    if (row.entry != 0) {
      to_reverse.push_back(row.entry);
      continue;
    }
    Entry entry = adjustment(plan, plan.accounts[row.account], row.amount);
    entry.description = row.description;
    plan.add(std::move(entry));
  }

  std::map<std::int64_t, StoredEntry> last = last_followers(plan.database, to_reverse);
  for_each_entry_with(plan.database, "seq", std::vector<Value>(to_reverse.begin(), to_reverse.end()),
                      [&](const StoredEntry& entry) {
                        if (last.try_emplace(entry.seq, entry).first->second.is_reversal())
                          throw Error(Code::stale, "{} is already reversed", excerpt(entry.id));
                      });
  for (const StoredEntry& live : last | std::views::values) plan.reverse(live);
}

}  // namespace

CorrectionType bulk_type() {
  return {.name = "bulk",
          .summary = "Make many corrections as one. Each row has an account and an amount, or an entry to reverse",
          .example = "--file refunds.csv",
          .parameters = parameter::with_posting({parameter::rate}),
          .plan = plan,
          .read_file = read_file,
          .batches = count_row_batches};
}

}  // namespace clearday
