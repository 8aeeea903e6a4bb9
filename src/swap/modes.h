// The formula of each swap mode. Positive pays the client.
#pragma once

#include <span>

#include "swap/market.h"

namespace clearday {

/// What a position is paid: its lots, times its open price if so marked, times `size`, times `rate`.
struct Formula {
  Figure size;
  Figure rate;
  /// That of the product.
  std::string currency;
  bool on_open_price = false;
  /// The value of the position's size is converted and rounded before the rate is applied, as MetaTrader 5 does.
  bool rounds_size = false;
};

struct Deal {
  const Market& market;
  const Instrument& instrument;
  const ClientTerms& client;
  const NightDays& days;
  const Currency& account_currency;
  bool is_short = false;
  Lacks& lacks;
};

/// For any mode but funding.
Formula nightly_formula(const Deal& deal);

/// For the instants at which the position was open; at least one.
Formula funding_formula(const Deal& deal, std::span<const Funding> instants);

/// What a swap-free account pays once its grace has run out.
Formula admin_fee_formula(const Deal& deal);

}  // namespace clearday
