// One night's charges: priced from the book's positions and rates, and kept as a Parquet file.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "swap/swap.h"

namespace clearday {

struct PricedNight {
  /// In the order of position ids.
  std::vector<Charge> charges;
  /// Each rate or conversion that a position needs and the book lacks.
  std::set<std::string> missing;
};

/// Sees exactly the position events before the cut-off, whenever they were imported.
PricedNight price_night(Database& database, const Accounts& accounts, Date night, Instant cutoff);

struct SettledNight {
  Instant cutoff;
  std::string file;
};

std::optional<SettledNight> settled_night(Database& database, Date night);
void record_night(Book& book, Change& change, Date night, Instant cutoff, std::span<const Charge> charges);

}  // namespace clearday
