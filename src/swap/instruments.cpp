#include "swap/instruments.h"

namespace clearday {

Instruments::Instruments(Database& database) {
  database.query("SELECT id, mode, quote, contract_size, point, days_in_year, triple_day FROM instruments", {},
                 [&](const ResultRow& row) {
                   Instrument instrument{stored_enum<SwapMode>(row.text(1), swap_mode_names), std::string(row.text(2)),
                                         stored_decimal(row.text(3)), stored_decimal(row.text(4)), row.integer(5)};
                   if (row.text(6) != "none")
                     instrument.triple_day = stored_enum<Weekday>(row.text(6), triple_day_names);
                   by_symbol_.emplace(row.text(0), std::move(instrument));
                 });
}

Parsed<std::string> Instruments::known(std::string_view symbol) const {
  if (!by_symbol_.contains(symbol)) return std::unexpected("is not an instrument; import it first");
  return std::string(symbol);
}

}  // namespace clearday
