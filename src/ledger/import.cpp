#include "ledger/import.h"

#include <ranges>

#include "formats/catalogue.h"
#include "store/settings.h"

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

std::string setting_for(Feed feed) { return fmt::format("{}_complete_through", name_among(feed, feed_names)); }

}  // namespace

std::optional<Instant> declared_complete(Database& database, Feed feed) {
  return read_instant_setting(database, setting_for(feed));
}

Import::Import(Book& book, std::string_view what, const ImportRequest& request, const ImportColumns& columns,
               std::optional<Feed> feed)
    : table_(open_file(open_input(request.path), request.options)
                 .into_table({request.options, columns.needed, columns.optional})),
      columns_(columns_of(*table_, columns.needed)),
      cells_(*table_, style_of(*table_, columns.numbers, request.options), request.options.time, bad_rows_),
      change_(book.change(fmt::format("import {} {}", what, excerpt(request.path.filename().string(), 200)))) {
  if (!feed || !request.complete_through) return;
  if (*request.complete_through > change_.now())
    throw Error(Code::bad_usage, "no file can be complete through {}, which has not come",
                to_string(*request.complete_through));
  if (declared_complete(change_.database(), *feed) < request.complete_through)
    write_setting(change_, setting_for(*feed), to_string(*request.complete_through));
}

std::string_view Import::id(Row row, Column column) {
  const std::string_view text = cells_.id(row, column);
  if (text.empty()) cells_.reject(row, column, "is empty; give each row one");
  return cells_.take(row, column, parse_storable(text));
}

std::string_view Import::text(Row row, std::optional<Column> column) {
  return column ? cells_.take(row, *column, parse_storable(cells_.text(row, *column))) : "";
}

Decimal Import::above_zero(Row row, Column column) {
  const Decimal value = cells_.decimal(row, column);
  if (value.units <= 0) cells_.reject(row, column, "is not above zero; give a positive number");
  return value;
}

std::optional<Decimal> Import::maybe_decimal(Row row, std::optional<Column> column) {
  if (!column || cells_.raw(row, *column).empty()) return std::nullopt;
  return cells_.decimal(row, *column);
}

std::string_view Import::choice(Row row, Column column, std::span<const std::string_view> names) {
  return names[cells_.take(row, column, parse_choice(cells_.raw(row, column), names))];
}

const Account* Import::account(Row row, Column column, const Accounts& accounts) {
  return cells_.take(row, column, accounts.find(cells_.id(row, column)));
}

void Import::check_currency(Row row, std::optional<Column> column, const Account& account) {
  if (!column || equal_ignoring_case(cells_.raw(row, *column), account.currency.code)) return;
  cells_.reject(
      row, *column,
      fmt::format("is not the {} of account {}; correct one of them", account.currency.code, excerpt(account.id)));
}

bool Import::count(const Appended& outcome) {
  if (outcome.conflict.empty()) ++(outcome.is_new ? counts_.added : counts_.unchanged);
  return outcome.conflict.empty();
}

void Import::account_for(Row row, const Appended& outcome, Column column) {
  if (count(outcome)) return;
  const bool is_in_file = column != columns_.front();
  cells_.reject(row, column,
                fmt::format("{} what was already given under the same id; {}",
                            is_in_file ? "differs from" : fmt::format("differs in its {} from", outcome.conflict),
                            conflict_remedy));
}

void Import::append_each_row(std::string_view table, const std::function<void(Row, Rows&)>& read) {
  Journal journal(change_, table);
  Rows values;
  while (cells_.next_block()) {
    std::vector<Row> rows;
    values.clear();
    for (const Row row : cells_.rows()) {
      const std::size_t size_before = values.values().size();
      read(row, values);
      if (cells_.is_rejected(row)) values.keep_first(size_before);
      if (values.values().size() > size_before) rows.push_back(row);
    }
    for (const auto [row, outcome] : std::views::zip(rows, journal.append_once(values.values()))) {
      account_for(row, outcome,
                  outcome.conflict.empty() ? Column{} : optional_column(outcome.conflict).value_or(columns_.front()));
    }
  }
  refuse_if_bad();
  journal.finish();
}

ImportCounts Import::commit(const std::function<void()>& finish) {
  refuse_if_bad();
  if (finish) finish();
  change_.commit();
  return counts_;
}

}  // namespace clearday
