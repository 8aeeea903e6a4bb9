// Instruments, and each night's swap rates and exchange rates.
#include "swap/instruments.h"
#include "swap/swap.h"

namespace clearday {
namespace {

std::string currency_code(Cells& cells, Row row, Column column) {
  return cells.take(row, column, parse_currency_code(cells.raw(row, column)));
}

}  // namespace

ImportCounts import_instruments(Book& book, const ImportRequest& request) {
  Import import(book, "instruments", request,
                {{"symbol", "mode", "base", "quote", "contract_size", "point", "days_in_year", "triple_day"},
                 {},
                 {"contract_size", "point"}});
  Cells& cells = import.cells();
  const auto [symbol, mode, base, quote, contract_size, point, days_in_year, triple_day] = import.columns<8>();
  import.append_each_row("instruments", [&](Row row, Rows& rows) {
    const std::string_view weekday = import.choice(row, triple_day, triple_day_names);
    if (weekday == "saturday" || weekday == "sunday")
      cells.reject(row, triple_day, "is a night that is not charged; give a weekday, or none");
    const std::string_view mode_name = import.choice(row, mode, swap_mode_names);
    Decimal point_size;
    if (mode_name == "points") {
      point_size = import.above_zero(row, point);
    } else if (!cells.raw(row, point).empty()) {
      point_size = cells.decimal(row, point);
    }
    rows.add({import.id(row, symbol), mode_name, upper_case(cells.text(row, base)), currency_code(cells, row, quote),
              stored(import.above_zero(row, contract_size)), stored(point_size),
              cells.take(row, days_in_year, parse_integer(cells.raw(row, days_in_year), 360, 366)), weekday});
  });
  return import.commit();
}

ImportCounts import_rates(Book& book, const ImportRequest& request) {
  Import import(book, "rates", request, {{"date", "symbol", "long", "short"}, {"price"}, {"long", "short", "price"}});
  Cells& cells = import.cells();
  const auto [date, symbol_column, long_rate, short_rate] = import.columns<4>();
  const std::optional<Column> price = import.optional_column("price");
  const Instruments instruments(book.database());
  import.append_each_row("rates", [&](Row row, Rows& rows) {
    const Date day = cells.date(row, date);
    const std::string symbol = cells.take(row, symbol_column, instruments.known(cells.text(row, symbol_column)));
    const bool has_price = price && !cells.raw(row, *price).empty();
    if (!cells.is_rejected(row) && instruments.at(symbol).mode == SwapMode::percent_current &&
        (!has_price || cells.decimal(row, *price).units <= 0)) {
      cells.reject(row, price.value_or(symbol_column),
                   "is not the price above zero that percent_current is charged on; give it in a price column");
    }
    rows.add({fmt::format("{} {}", to_string(day), symbol), day.days_since_1970, symbol,
              stored(cells.decimal(row, long_rate)), stored(cells.decimal(row, short_rate)),
              has_price ? Value(stored(cells.decimal(row, *price))) : Value()});
  });
  return import.commit();
}

ImportCounts import_fx(Book& book, const ImportRequest& request) {
  Import import(book, "fx", request, {{"date", "from", "to", "rate"}, {}, {"rate"}});
  Cells& cells = import.cells();
  const auto [date, from_column, to_column, rate] = import.columns<4>();
  import.append_each_row("fx", [&](Row row, Rows& rows) {
    const Date day = cells.date(row, date);
    const std::string from = currency_code(cells, row, from_column);
    const std::string to = currency_code(cells, row, to_column);
    rows.add({fmt::format("{} {} {}", to_string(day), from, to), day.days_since_1970, from, to,
              stored(import.above_zero(row, rate))});
  });
  return import.commit();
}

}  // namespace clearday
