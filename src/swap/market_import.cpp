#include "swap/market_import.h"

#include "swap/runs.h"

namespace clearday {

MarketImport::MarketImport(Book& book, std::string_view what, const ImportRequest& request,
                           const ImportColumns& columns, std::optional<Feed> feed)
    : Import(book, what, request, columns, feed) {
  book.database().query("SELECT symbol FROM instruments", {},
                        [&](const ResultRow& row) { symbols_.insert(row.string(0)); });
}

std::string_view MarketImport::symbol(Row row, Column column) {
  const std::string_view text = cells().text(row, column);
  if (!symbols_.contains(text)) cells().reject(row, column, "is not an instrument; import it first");
  return text;
}

std::string MarketImport::currency_code(Row row, Column column) {
  return cells().take(row, column, parse_currency_code(cells().raw(row, column)));
}

Date MarketImport::effective(Row row) {
  const std::optional<Column> column = effective_;
  return column && !cells().raw(row, *column).empty() ? cells().date(row, *column) : before_all_days;
}

std::optional<Decimal> MarketImport::not_negative(Row row, std::string_view column) {
  const std::optional<Column> found = optional_column(column);
  const std::optional<Decimal> value = maybe_decimal(row, found);
  if (found && value && value->units < 0)
    cells().reject(row, *found, "is negative; give its size, as it always goes against the client");
  return value;
}

ImportCounts MarketImport::take_versions(std::string_view table, std::string_view day, Reach reach,
                                         const std::function<void(Row, Rows&)>& read) {
  Database& database = change().database();
  const std::int64_t before = last_seq(database, table);
  append_each_row(table, read, Rule::last_version_holds);
  return commit([&] {
    database.query(fmt::format("SELECT min({0}), max({0}) FROM {1} WHERE seq > $1", day, table), {before},
                   [&](const ResultRow& row) {
                     if (!row.is_null(0)) doubt_nights(change(), row.date(0) - reach.before, row.date(1) + reach.after);
                   });
  });
}

}  // namespace clearday
