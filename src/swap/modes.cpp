#include "swap/modes.h"

namespace clearday {
namespace {

Figure count_of_days(int days) { return {{days}, days == 1 ? "day" : "days"}; }
Figure units_of(const Deal& deal) { return {deal.instrument.contract_size, "units"}; }
Figure quoted(const Deal& deal, Quoted what, std::string_view label) {
  return deal.market.quoted(deal.instrument, what, label, deal.lacks);
}
Figure price_of(const Deal& deal) { return quoted(deal, Quoted::price, "price"); }

Figure per_day(const Deal& deal, const Figure& annual_percent) {
  return annual_percent / Figure({100}, "") / Figure({deal.instrument.days_in_year}, "days a year");
}

/// A markup always goes against the client, whether they pay or earn.
Figure marked_up(const Deal& deal, Figure rate) {
  const ClientTerms& client = deal.client;
  if (client.markup_percent.units != 0) {
    const Figure share(client.markup_percent, "% markup");
    const Figure whole({100}, "");
    rate = rate * (rate.is_negative() ? whole + share : whole - share) / whole;
  }
  return client.markup.units == 0 ? rate : rate - Figure(client.markup, "markup");
}

Figure side_rate(const Deal& deal, std::string_view unit) {
  return marked_up(deal, quoted(deal, deal.is_short ? Quoted::short_rate : Quoted::long_rate, unit));
}

/// A long pays `carry` and a short earns it, and both pay the instrument's markup.
Figure carry_rate(const Deal& deal, const Figure& carry, std::string_view markup_unit) {
  return marked_up(deal, (deal.is_short ? carry : -carry) - Figure(deal.instrument.markup, markup_unit));
}

Formula steps_of_price(const Deal& deal, const Decimal& step, std::string_view name, std::string_view unit) {
  return {units_of(deal) * Figure(step, name), side_rate(deal, unit) * count_of_days(deal.days.rate),
          deal.instrument.quote, false, deal.instrument.rounds_in_stages};
}

Formula money_per_lot(const Deal& deal, const std::string& currency) {
  return {{}, side_rate(deal, currency + " a lot") * count_of_days(deal.days.rate), currency};
}

Formula interest(const Deal& deal, const Figure& size, const Figure& annual_percent, const std::string& currency) {
  return {size, per_day(deal, annual_percent) * count_of_days(deal.days.rate), currency,
          deal.instrument.mode == SwapMode::percent_open};
}

/// As IG does it: tom-next counts value days and the fee calendar days. Staged, the fee is in hundredths of a point.
Formula tom_next_and_fee(const Deal& deal) {
  const Instrument& instrument = deal.instrument;
  const Figure point(instrument.point, "point");
  Figure points = deal.days.rate == 0 ? Figure({0}, "days of tom-next")
                                      : side_rate(deal, "points tom-next") * count_of_days(deal.days.rate);
  if (deal.days.fee != 0 && instrument.admin_fee.units != 0) {
    const Figure fee = price_of(deal) / point * per_day(deal, Figure(instrument.admin_fee, "% admin fee"));
    points = points - (instrument.rounds_in_stages ? fee.rounded(2) : fee) * count_of_days(deal.days.fee);
  }
  return {units_of(deal) * point, points, instrument.quote};
}

/// An undated commodity moves each day from the front future's price towards the next one's.
Formula drift_between_futures(const Deal& deal) {
  const Figure drift = (quoted(deal, Quoted::next_price, "next price") - price_of(deal)) /
                       quoted(deal, Quoted::days_between, "days between");
  return {units_of(deal), carry_rate(deal, drift, "markup") * count_of_days(deal.days.rate), deal.instrument.quote};
}

}  // namespace

Formula nightly_formula(const Deal& deal) {
  const Instrument& instrument = deal.instrument;
  switch (instrument.mode) {
    using enum SwapMode;
    case points: return steps_of_price(deal, instrument.point, "point", "points");
    case pips: return steps_of_price(deal, instrument.pip, "pip", "pips");
    case base_money: return money_per_lot(deal, instrument.base);
    case quote_money: return money_per_lot(deal, instrument.quote);
    case margin_money: return money_per_lot(deal, instrument.margin_currency);
    case account_money: return money_per_lot(deal, deal.account_currency.code);
    case percent_current:
      return interest(deal, units_of(deal) * price_of(deal), side_rate(deal, "%"), instrument.quote);
    case percent_open: return interest(deal, units_of(deal), side_rate(deal, "%"), instrument.quote);
    case percent_base: return interest(deal, units_of(deal), side_rate(deal, "%"), instrument.base);
    case benchmark:
      return interest(deal, units_of(deal) * price_of(deal),
                      carry_rate(deal, quoted(deal, Quoted::benchmark, "% benchmark"), "% markup"), instrument.quote);
    case tom_next: return tom_next_and_fee(deal);
    case futures_drift: return drift_between_futures(deal);
    case funding_linear:
    case funding_inverse: break;
  }
  broken_invariant("funding has its own formula", std::source_location::current());
}

// Longs pay a positive rate. It passes between traders, so it takes no markup.
Formula funding_formula(const Deal& deal, std::span<const Funding> instants) {
  const bool is_inverse = deal.instrument.mode == SwapMode::funding_inverse;
  Figure sum;
  for (const Funding& funding : instants) {
    Figure rate(funding.rate, "at " + to_string(funding.time));
    if (funding.intervals != 1) rate = rate / Figure({funding.intervals}, "intervals");
    const Figure mark(funding.mark, "mark");
    const Figure term = is_inverse ? rate / mark : rate * mark;
    sum = &funding == instants.data() ? term : sum + term;
  }
  return {units_of(deal), deal.is_short ? sum : -sum, is_inverse ? deal.instrument.base : deal.instrument.quote};
}

Formula admin_fee_formula(const Deal& deal) {
  const std::string& currency =
      deal.client.fee_currency.empty() ? deal.account_currency.code : deal.client.fee_currency;
  return {{}, Figure(-deal.client.admin_fee, currency + " admin fee a lot") * count_of_days(deal.days.fee), currency};
}

}  // namespace clearday
