// Each night's swap rates, exchange rates and funding.
#include "swap/market_import.h"

namespace clearday {
namespace {

/// A rate as the exchanges work it out: the premium, plus the interest's distance from it, within 0.05%. It is given
/// times the number of intervals, so that it stays exact.
Decimal funding_times_intervals(const Decimal& daily_interest, std::optional<Decimal> premium, std::int64_t intervals) {
  if (!premium) return daily_interest;
  Decimal all;
  for (std::int64_t count = 0; count < intervals; ++count) all += *premium;
  const Decimal band{Int128{5} * intervals, 4};
  return all + std::clamp(daily_interest - all, -band, band);
}

}  // namespace

ImportCounts import_rates(Book& book, const ImportRequest& request) {
  const std::vector<std::string> fields(quoted_names.begin(), quoted_names.end());
  MarketImport import(book, "rates", request, {{"date", "symbol"}, fields, fields});
  const auto [date, symbol_column] = import.columns<2>();
  std::vector<std::optional<Column>> columns;
  for (const std::string& field : fields) columns.push_back(import.optional_column(field));
  if (std::ranges::none_of(columns, [](const auto& column) { return column.has_value(); })) import.column("long");

  return import.take_versions("rates", "day", {0, longest_closure_days}, [&](Row row, Rows& rows) {
    const Date day = import.cells().date(row, date);
    const std::string_view symbol = import.symbol(row, symbol_column);
    const std::string id = MarketImport::dated(symbol, day);
    rows.add({id, day, symbol});
    // Rates and prices may come in two files, so a column that this one lacks stays as it is.
    Rows known;
    book.database().query(
        "SELECT long, short, price, benchmark, next_price, days_between FROM rates WHERE id = $1 ORDER BY seq DESC "
        "LIMIT 1",
        {import.cells().is_rejected(row) ? std::string() : id}, [&](const ResultRow& last) { known.add(last.values); });
    for (std::size_t field = 0; field < columns.size(); ++field) {
      std::optional<Decimal> value = import.maybe_decimal(row, columns[field]);
      const auto what = static_cast<Quoted>(field);
      if (value && (what == Quoted::price || what >= Quoted::next_price)) {
        if (value->units < 0)
          import.cells().reject(row, columns[field].value_or(0), "is negative; give a number above zero");
        // Platforms write a zero where they have none.
        if (value->units == 0) value.reset();
      }
      columns[field] || known.empty() ? rows.add({stored(value)}) : rows.add({known.values()[field]});
    }
  });
}

ImportCounts import_fx(Book& book, const ImportRequest& request) {
  MarketImport import(book, "fx", request, {{"date", "from", "to", "rate"}, {}, {"rate"}});
  const auto [date, from_column, to_column, rate] = import.columns<4>();
  return import.take_versions("fx", "day", {0, longest_closure_days}, [&](Row row, Rows& rows) {
    const Date day = import.cells().date(row, date);
    const std::string from = import.currency_code(row, from_column);
    const std::string to = import.currency_code(row, to_column);
    rows.add({MarketImport::dated(from + ' ' + to, day), day, from, to, stored(import.above_zero(row, rate))});
  });
}

ImportCounts import_funding(Book& book, const ImportRequest& request) {
  MarketImport import(book, "funding", request,
                      {{"time", "symbol", "mark"},
                       {"rate", "quote_rate", "base_rate", "intervals", "premium"},
                       {"mark", "rate", "quote_rate", "base_rate", "premium"}});
  const auto [time_column, symbol_column, mark] = import.columns<3>();
  const auto number = [&](Row row, std::string_view name) {
    return import.maybe_decimal(row, import.optional_column(name));
  };
  return import.take_versions(
      "funding", fmt::format("time / {}", twenty_four_hours.ns), {2, 2}, [&](Row row, Rows& rows) {
        const Instant time = import.cells().instant(row, time_column);
        const std::string_view symbol = import.symbol(row, symbol_column);
        std::optional<Decimal> rate = number(row, "rate");
        std::int64_t intervals = 1;
        if (!rate) {
          const std::optional<Decimal> quote = number(row, "quote_rate");
          const std::optional<Decimal> base = number(row, "base_rate");
          intervals = import
                          .maybe(row, import.optional_column("intervals"),
                                 [](std::string_view text) { return parse_integer(text, 1, 24); })
                          .value_or(0);
          if (quote && base && intervals > 0)
            rate = funding_times_intervals(*quote - *base, number(row, "premium"), intervals);
        }
        if (!rate)
          import.cells().reject(row, symbol_column,
                                "has no funding rate; give rate, or quote_rate, base_rate and intervals");
        rows.add({fmt::format("{} {}", to_string(time), symbol), time, symbol, stored(rate), intervals,
                  stored(import.above_zero(row, mark))});
      });
}

}  // namespace clearday
