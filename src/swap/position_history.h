// Whether a close fits what is already known of a position. It knows no database.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/decimal.h"
#include "core/error.h"
#include "core/time.h"

namespace clearday {

/// Marks a close that a snapshot implies. The real closes take its place as they come, each by a close of negative
/// lots.
inline constexpr std::string_view inferred_close_id = "clearday:snapshot";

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

  /// Appends to `closes`, unless it has that close. If it does not fit, the reason continues `position "p1" ...`.
  std::optional<std::string> add(const CloseEvent& close);

 private:
  void explain_inferred(const CloseEvent& close);
};

}  // namespace clearday
