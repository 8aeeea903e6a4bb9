#include "ledger/input_table.h"

#include <ranges>

#include "formats/catalogue.h"

namespace clearday {
namespace {

std::vector<Column> columns_of(const Table& table, const std::vector<std::string>& names) {
  return names | std::views::transform([&](const std::string& name) { return table.require(name); }) |
         std::ranges::to<std::vector>();
}

NumberStyle style_of(const Table& table, const std::vector<std::string>& numbers, const ReadOptions& options) {
  std::vector<Column> columns;
  for (const std::string& name : numbers) {
    if (const std::optional<Column> column = table.find(name)) columns.push_back(*column);
  }
  return table.number_style(columns, options);
}

}  // namespace

InputTable::InputTable(Input input, const ReadOptions& options, const ImportColumns& columns, BadRows::PassOn pass_on)
    : table_(open_file(std::move(input), options).into_table({options, columns.needed, columns.optional})),
      columns_(columns_of(*table_, columns.needed)),
      bad_rows_(std::move(pass_on)),
      cells_(*table_, style_of(*table_, columns.numbers, options), options.time, bad_rows_) {}

std::string_view InputTable::id(Row row, Column column) {
  const std::string_view text = cells_.id(row, column);
  if (text.empty()) cells_.reject(row, column, "is empty; give each row one");
  return cells_.take(row, column, parse_storable(text));
}

std::string_view InputTable::text(Row row, std::optional<Column> column) {
  return column ? cells_.take(row, *column, parse_storable(cells_.text(row, *column))) : "";
}

Decimal InputTable::above_zero(Row row, Column column) {
  const Decimal value = cells_.decimal(row, column);
  if (value.units <= 0) cells_.reject(row, column, "is not above zero; give a positive number");
  return value;
}

std::optional<Decimal> InputTable::maybe_decimal(Row row, std::optional<Column> column) {
  if (!column || cells_.raw(row, *column).empty()) return std::nullopt;
  return cells_.decimal(row, *column);
}

std::string_view InputTable::choice(Row row, Column column, std::span<const std::string_view> names) {
  return names[cells_.take(row, column, parse_choice(cells_.raw(row, column), names))];
}

const Account* InputTable::account(Row row, Column column, const Accounts& accounts) {
  return cells_.take(row, column, accounts.find(cells_.id(row, column)));
}

void InputTable::check_currency(Row row, std::optional<Column> column, const Account& account) {
  if (!column || equal_ignoring_case(cells_.raw(row, *column), account.currency.code)) return;
  cells_.reject(
      row, *column,
      fmt::format("is not the {} of account {}; correct one of them", account.currency.code, excerpt(account.id)));
}

}  // namespace clearday
