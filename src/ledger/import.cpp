#include "ledger/import.h"

#include <ranges>

#include "formats/catalogue.h"

namespace clearday {
namespace {

std::vector<Column> columns_of(const Table& table, const std::vector<std::string>& names) {
  return names | std::views::transform([&](const std::string& name) { return table.require(name); }) |
         std::ranges::to<std::vector>();
}

NumberStyle style_of(const Table& table, std::initializer_list<std::string_view> numbers, const ReadOptions& options) {
  std::vector<Column> columns;
  for (const std::string_view name : numbers) {
    if (const std::optional<Column> column = table.find(name)) columns.push_back(*column);
  }
  return table.number_style(columns, options);
}

}  // namespace

Import::Import(Book& book, std::string_view what, const ImportRequest& request, const std::vector<std::string>& columns,
               std::initializer_list<std::string_view> numbers, const std::vector<std::string>& optional_columns)
    : table_(open_file(open_input(request.path), request.options)
                 .into_table({request.options, columns, optional_columns})),
      columns_(columns_of(*table_, columns)),
      cells_(*table_, style_of(*table_, numbers, request.options), request.options.time, bad_rows_),
      change_(book.change(fmt::format("import {} {}", what, excerpt(request.path.filename().string(), 200)))) {}

std::string Import::id(Row row, Column column) {
  const std::string_view text = cells_.id(row, column);
  if (text.empty()) cells_.reject(row, column, "is empty; give each row one");
  if (text.size() > max_id_bytes) cells_.reject(row, column, fmt::format("is over {} bytes; shorten it", max_id_bytes));
  if (text.contains('\0')) cells_.reject(row, column, "holds a NUL byte; remove it");
  return std::string(text);
}

Decimal Import::above_zero(Row row, Column column) {
  const Decimal value = cells_.decimal(row, column);
  if (value.units <= 0) cells_.reject(row, column, "is not above zero; give a positive number");
  return value;
}

std::string Import::choice(Row row, Column column, std::span<const std::string_view> names) {
  return std::string(names[cells_.take(row, column, parse_choice(cells_.raw(row, column), names))]);
}

void Import::account_for(Row row, const Appended& outcome, Column column) {
  if (outcome.conflict.empty()) {
    ++(outcome.is_new ? counts_.added : counts_.unchanged);
    return;
  }
  const bool is_in_file = column != columns_.front();
  cells_.reject(row, column,
                fmt::format("{} what was already given under the same id; what is recorded never changes, so restore "
                            "the value or use a new id",
                            is_in_file ? "differs from" : fmt::format("differs in its {} from", outcome.conflict)));
}

ImportCounts Import::append_each_row(Journal journal, const std::function<std::vector<Value>(Row)>& read) {
  while (cells_.next_block()) {
    std::vector<Row> rows;
    std::vector<Value> values;
    for (const Row row : cells_.rows()) {
      std::vector<Value> row_values = read(row);
      if (cells_.is_rejected(row)) continue;
      rows.push_back(row);
      std::ranges::move(row_values, std::back_inserter(values));
    }
    for (const auto [row, outcome] : std::views::zip(rows, journal.append_once(std::move(values)))) {
      account_for(row, outcome, optional_column(outcome.conflict).value_or(columns_.front()));
    }
  }
  return commit([&] { journal.finish(); });
}

ImportCounts Import::commit(const std::function<void()>& finish) {
  bad_rows_.refuse_if_any();
  finish();
  change_.commit();
  return counts_;
}

}  // namespace clearday
