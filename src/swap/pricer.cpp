#include "swap/pricer.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_node_map.hpp>

namespace clearday {

/// What an instrument and a class of accounts have in common.
struct Pricer::Terms {
  ClientTerms client;
  NightDays days;
  /// Only a position opened before this has outlived its grace.
  Instant grace_ended_for;
  /// They count only if a position is open to need them.
  Lacks lacks;
  mutable bool is_used = false;
};

/// Which formula a position takes, and on how many lots.
struct Pricer::Plan {
  enum class Kind : std::uint8_t { nothing, nightly, admin_fee, funding };

  Kind kind = Kind::nothing;
  int days = 0;
  Decimal lots;
  /// The funding instants at which it was open.
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  bool lots_vary = false;
};

struct Pricer::Cache {
  struct Compiled {
    bool on_open_price = false;
    /// In one stage, or in two.
    Multiplier first;
    std::optional<Multiplier> second;
  };

  boost::unordered_flat_map<std::string_view, const Listing*> listings;
  boost::unordered_node_map<std::pair<const Listing*, std::uint32_t>, Terms> terms;
  boost::unordered_flat_map<std::tuple<const Terms*, bool, std::uint32_t, std::uint32_t>, Compiled> formulas;
};

Pricer::Pricer(const Market& market, const Accounts& accounts, Lacks& lacks)
    : market_(market), accounts_(accounts), lacks_(lacks), cache_(std::make_unique<Cache>()) {
  for (const auto& [symbol, listing] : market.listings()) cache_->listings.emplace(symbol, &listing);
}

Pricer::~Pricer() = default;

const Listing& Pricer::listing_of(const Position& position) {
  const auto found = cache_->listings.find(position.symbol);
  if (found == cache_->listings.end())
    throw Error(Code::storage, "the book has lost the instrument {}; run clearday verify", excerpt(position.symbol));
  return *found->second;
}

const Pricer::Terms& Pricer::terms_for(const Position& position, const Listing& listing) {
  const auto [found, is_new] = cache_->terms.try_emplace({&listing, market_.class_of(position.account)});
  Terms& terms = found->second;
  if (!is_new) return terms;
  const Instrument& instrument = listing.instrument;
  const std::string symbol = excerpt(instrument.symbol);
  terms.client = market_.terms_of(position.account, instrument.symbol);
  terms.grace_ended_for = instrument.cutoff.of(market_.night() - terms.client.grace_days);
  terms.days = market_.calendars().days_charged(instrument, market_.night(), terms.lacks);
  if (!listing.has_terms)
    terms.lacks.missing.insert(
        fmt::format("terms for {} before {} (import instruments)", symbol, to_string(instrument.effective)));
  if (!instrument.is_funded() || terms.client.swap_free) return terms;
  terms.days.reason = "for the funding since the cut-off before";
  market_.check_funding(listing, terms.lacks);
  return terms;
}

Pricer::Plan Pricer::plan_for(const Position& position, const Listing& listing, const Terms& terms) {
  using enum Plan::Kind;
  Plan plan{.lots = position.lots_at(listing.cutoff)};
  const bool is_funded = listing.instrument.is_funded() && !terms.client.swap_free;
  const bool takes_part = is_funded
                              ? position.opened < listing.cutoff && position.left_at(listing.previous_cutoff).units > 0
                              : plan.lots.units > 0;
  if (!takes_part) return plan;
  if (!std::exchange(terms.is_used, true)) lacks_ += terms.lacks;

  if (terms.client.swap_free) {
    if (terms.client.admin_fee.units != 0 && terms.days.fee != 0 && position.opened < terms.grace_ended_for)
      plan = {admin_fee, terms.days.fee, plan.lots};
  } else if (is_funded) {
    for (std::uint32_t index = 0; index < listing.funding.size(); ++index) {
      const Decimal lots = position.lots_at(listing.funding[index].time);
      if (lots.units == 0) continue;
      if (plan.kind == nothing) plan = {funding, 1, lots, index};
      plan.end = index + 1;
      plan.lots_vary = lots != plan.lots;
    }
  } else if (terms.days.rate != 0 || (listing.instrument.mode == SwapMode::tom_next && terms.days.fee != 0)) {
    plan = {nightly, terms.days.rate, plan.lots};
  }
  return plan;
}

Deal Pricer::deal_for(const Position& position, const Listing& listing, const Terms& terms) const {
  return {
      market_, listing.instrument, terms.client, terms.days, accounts_[position.account].currency, position.is_short,
      lacks_};
}

Formula Pricer::formula_for(const Deal& deal, const Listing& listing, const Plan& plan) const {
  Formula formula;
  if (plan.kind == Plan::Kind::funding) {
    formula = funding_formula(deal, std::span(listing.funding).subspan(plan.first, plan.end - plan.first));
  } else {
    formula = plan.kind == Plan::Kind::admin_fee ? admin_fee_formula(deal) : nightly_formula(deal);
  }
  Figure& converted = formula.rounds_size ? formula.size : formula.rate;
  converted = market_.converted(converted, formula.currency, deal.account_currency.code, lacks_);
  return formula;
}

Price Pricer::price(const Position& position, const Listing& listing) {
  const Terms& terms = terms_for(position, listing);
  const Plan plan = plan_for(position, listing, terms);
  if (plan.kind == Plan::Kind::nothing) return {};
  if (plan.lots_vary) return explain(position, listing).price;

  const std::tuple key(&terms, position.is_short, plan.first, plan.end);
  auto found = cache_->formulas.find(key);
  if (found == cache_->formulas.end()) {
    const Deal deal = deal_for(position, listing, terms);
    const Formula formula = formula_for(deal, listing, plan);
    const int scale = deal.account_currency.scale;
    Cache::Compiled compiled{formula.on_open_price,
                             {formula.rounds_size ? formula.size : formula.size * formula.rate, scale}};
    if (formula.rounds_size) compiled.second.emplace(formula.rate, 0);
    found = cache_->formulas.emplace(key, std::move(compiled)).first;
  }
  const Cache::Compiled& compiled = found->second;
  const Decimal& price = position.open_price;
  const Money amount = compiled.first.times(
      compiled.on_open_price ? Decimal{plan.lots.units * price.units, plan.lots.scale + price.scale} : plan.lots);
  return {plan.days, compiled.second ? compiled.second->times({amount.minor_units}) : amount};
}

Working Pricer::explain(const Position& position, const Listing& listing) {
  const Terms& terms = terms_for(position, listing);
  const Plan plan = plan_for(position, listing, terms);
  Working working{{plan.days}, terms.days.reason};
  if (terms.client.swap_free)
    working.reason += fmt::format("; swap-free, with {} of grace",
                                  counted(static_cast<std::uint64_t>(terms.client.grace_days), "day"));
  if (!terms.client.group.empty()) working.reason += "; on the terms of group " + terms.client.group;
  if (plan.kind == Plan::Kind::nothing) return working;

  const Deal deal = deal_for(position, listing, terms);
  const int scale = deal.account_currency.scale;
  const auto work_out = [&](const Plan& part) {
    const Formula formula = formula_for(deal, listing, part);
    const Figure size = Figure(normalized(part.lots), "lots") *
                        (formula.on_open_price ? Figure(position.open_price, "open price") : Figure()) * formula.size;
    return (formula.rounds_size ? size.rounded(scale) : size) * formula.rate;
  };
  Figure exact = work_out(plan.lots_vary ? Plan{plan.kind, plan.days, plan.lots, plan.first, plan.first + 1} : plan);
  for (std::uint32_t index = plan.first + 1; plan.lots_vary && index < plan.end; ++index)
    exact = exact + work_out({plan.kind, plan.days, position.lots_at(listing.funding[index].time), index, index + 1});
  working.price.amount = exact.money(scale);
  working.exact = exact;
  return working;
}

}  // namespace clearday
