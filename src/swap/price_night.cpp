#include "swap/instruments.h"
#include "swap/night.h"

namespace clearday {
namespace {

struct OpenPosition {
  std::string id;
  AccountNumber account = 0;
  std::string symbol;
  Direction direction = Direction::long_position;
  Decimal open_price;
  Decimal lots;
};

class Pricer {
 public:
  Pricer(Database& database, Date night) : night_(night), instruments_(database) {
    database.query("SELECT symbol, long, short, price FROM rates WHERE day = $1", {night.days_since_1970},
                   [&](const ResultRow& row) {
                     rates_[std::string(row.text(0))] = {{stored_decimal(row.text(1)), stored_decimal(row.text(2))},
                                                         row.text(3).empty() ? Decimal{} : stored_decimal(row.text(3))};
                   });
    database.query("SELECT from_currency, to_currency, rate FROM fx WHERE day = $1", {night.days_since_1970},
                   [&](const ResultRow& row) {
                     const std::string from(row.text(0));
                     const std::string to(row.text(1));
                     conversions_[{from, to}] = {.multiplier = stored_decimal(row.text(2))};
                     conversions_.try_emplace({to, from}, Conversion{.divisor = stored_decimal(row.text(2))});
                   });
  }

  void price(OpenPosition position, const Account& account, PricedNight& result) const {
    const Instrument& instrument = instruments_.at(position.symbol);
    NightTerms terms{.days = instrument.days_charged(night_)};
    if (terms.days == 0) return;

    if (instrument.quote != account.currency.code) {
      const auto conversion = conversions_.find({instrument.quote, account.currency.code});
      if (conversion != conversions_.end()) {
        terms.conversion = conversion->second;
      } else {
        result.missing.insert(
            fmt::format("the rate from {} to {} (import fx)", instrument.quote, account.currency.code));
      }
    }
    const auto rates = rates_.find(position.symbol);
    if (rates == rates_.end()) {
      result.missing.insert(fmt::format("the swap rates of {} (import rates)", excerpt(position.symbol)));
      return;
    }
    terms.rate = rates->second.by_direction[static_cast<std::size_t>(position.direction)];
    terms.price = rates->second.price;
    const Money amount = swap_amount(instrument, terms, position.lots, position.open_price, account.currency);
    result.charges.push_back({std::move(position.id), &account, terms.days, amount});
  }

 private:
  struct Rates {
    std::array<Decimal, 2> by_direction;
    /// The import has made sure of one where the mode needs it.
    Decimal price;
  };

  Date night_;
  Instruments instruments_;
  std::map<std::string, Rates> rates_;
  std::map<std::pair<std::string, std::string>, Conversion> conversions_;
};

}  // namespace

PricedNight price_night(Database& database, const Accounts& accounts, Date night, Instant cutoff) {
  const Pricer pricer(database, night);
  PricedNight result;
  OpenPosition position;
  const auto price_position = [&] {
    const AccountNumber account = position.account;
    if (position.lots.units > 0) pricer.price(std::exchange(position, {}), accounts[account], result);
  };
  database.query(
      "SELECT p.id, p.account, p.symbol, p.side, p.open_price, e.lots FROM positions p "
      "JOIN position_events e ON e.position = p.seq WHERE e.time < $1 ORDER BY p.seq",
      {cutoff.ns}, [&](const ResultRow& row) {
        if (row.text(0) != position.id) {
          price_position();
          position = {std::string(row.text(0)), row.integer(1), std::string(row.text(2)),
                      stored_enum<Direction>(row.text(3), direction_names), stored_decimal(row.text(4))};
        }
        position.lots += stored_decimal(row.text(5));
      });
  price_position();
  std::ranges::sort(result.charges, {}, &Charge::position);
  return result;
}

}  // namespace clearday
