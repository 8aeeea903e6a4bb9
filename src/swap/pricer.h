// What one position pays or earns for one night. It knows no database.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "swap/modes.h"
#include "swap/positions.h"

namespace clearday {

struct Price {
  int days = 0;
  /// Positive pays the client.
  Money amount;

  bool is_charge() const { return days != 0 || amount != Money{}; }
};

struct Working {
  Price price;
  /// Why these days, and any terms that made a difference.
  std::string reason;
  /// Before its last rounding. Nothing if the position is not charged.
  std::optional<Figure> exact;
};

/// For one thread. It works each formula out once, for all the positions that share it.
class Pricer {
 public:
  Pricer(const Market& market, const Accounts& accounts, Lacks& lacks);
  ~Pricer();

  const Listing& listing_of(const Position& position);
  Price price(const Position& position, const Listing& listing);

  /// The same result the slow way, in words.
  Working explain(const Position& position, const Listing& listing);

 private:
  struct Terms;
  struct Cache;
  struct Plan;

  const Terms& terms_for(const Position& position, const Listing& listing);
  Plan plan_for(const Position& position, const Listing& listing, const Terms& terms);
  Deal deal_for(const Position& position, const Listing& listing, const Terms& terms) const;
  Formula formula_for(const Deal& deal, const Listing& listing, const Plan& plan) const;

  const Market& market_;
  const Accounts& accounts_;
  Lacks& lacks_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace clearday
