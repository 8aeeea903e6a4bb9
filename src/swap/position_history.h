// Whether a close fits what is already known of a position. It knows no database.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/decimal.h"
#include "core/error.h"
#include "core/time.h"

namespace clearday {

struct CloseEvent {
  /// Empty if it has none. It is then known by its time.
  std::string id;
  Instant time;
  /// With none, all that was left.
  std::optional<Decimal> lots;
};

struct PositionHistory {
  Instant opened;
  Decimal lots;
  std::vector<CloseEvent> closes;

  /// After every close that names its lots.
  Decimal left() const;
  bool has_ended() const;
  /// Whether it had just these lots at some time.
  bool once_had(const Decimal& size) const;

  /// False if it has that close already. A reason continues the sentence `position "p1" ...`.
  Parsed<bool> add(const CloseEvent& close);
};

}  // namespace clearday
