#include "ledger/accounts.h"
#include "ledger/import.h"

namespace clearday {

ImportCounts import_accounts(Book& book, const ImportRequest& request) {
  Import import(book, "accounts", request, {"id", "currency", "timezone"}, {}, {"name", "cutoff"});
  Cells& cells = import.cells();
  const auto [id_column, currency_column, zone_column] = import.columns<3>();
  const std::optional<Column> name_column = import.optional_column("name");
  const std::optional<Column> cutoff_column = import.optional_column("cutoff");

  return import.append_each_row(account_journal(import.change()), [&](Row row) -> std::vector<Value> {
    const std::string id = import.id(row, id_column);
    if (id.starts_with(house_prefix))
      cells.reject(row, id_column, "starts as the book's own accounts do; choose another");
    const std::string_view name = name_column ? cells.text(row, *name_column) : "";
    const Currency currency = cells.take(row, currency_column, book.currency(cells.raw(row, currency_column)));
    const bool has_cutoff = cutoff_column && !cells.raw(row, *cutoff_column).empty();
    const Duration cutoff =
        has_cutoff ? cells.take(row, *cutoff_column, parse_time_of_day(cells.raw(row, *cutoff_column))) : Duration{};
    const Parsed<Zone> zone = Zone::find(cells.raw(row, zone_column));
    if (zone) return account_row(id, name, currency, {*zone, cutoff});
    cells.reject(row, zone_column, zone.error());
    return {};
  });
}

}  // namespace clearday
