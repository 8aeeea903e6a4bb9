#include "swap/position_history.h"

#include <algorithm>
#include <map>

#include "core/text.h"

namespace clearday {

Decimal PositionHistory::left() const {
  Decimal rest = lots;
  for (const CloseEvent& close : closes) rest += -close.lots.value_or({});
  return rest;
}

bool PositionHistory::has_ended() const {
  return left().units == 0 || std::ranges::any_of(closes, [](const CloseEvent& close) { return !close.lots; });
}

bool PositionHistory::once_had(const Decimal& size) const {
  std::vector<CloseEvent> in_order = closes;
  std::ranges::sort(in_order, {}, &CloseEvent::time);
  Decimal rest = lots;
  for (const CloseEvent& close : in_order) {
    if (rest == size) return true;
    rest += -close.lots.value_or({});
  }
  return rest == size;
}

void PositionHistory::explain_inferred(const CloseEvent& close) {
  std::map<Instant, Decimal> unexplained;
  for (const CloseEvent& known : closes) {
    // A snapshot's times may be cut to whole seconds.
    if (known.id == inferred_close_id && close.time < known.time + second)
      unexplained[known.time] += known.lots.value_or({});
  }
  Decimal rest = close.lots.value_or({});
  for (const auto& [time, size] : unexplained) {
    const Decimal part = std::min(rest, size);
    if (part.units > 0) closes.emplace_back(std::string(inferred_close_id), time, -part);
    rest += -part;
  }
}

std::optional<std::string> PositionHistory::add(const CloseEvent& close) {
  if (close.time < opened) return "would be closed before the position was opened; correct one of the times";

  const Instant last = closes.empty() ? opened : std::ranges::max(closes, {}, &CloseEvent::time).time;
  for (const CloseEvent& known : closes) {
    if (known.id == inferred_close_id || close.id == inferred_close_id) continue;
    const bool is_same =
        known.time == close.time && (known.lots == close.lots || (!known.lots && close.lots == left()) ||
                                     (!close.lots && left().units == 0 && known.time == last));
    if (is_same && (known.id == close.id || known.id.empty() || close.id.empty())) return std::nullopt;
    if (!close.id.empty() && known.id == close.id)
      return fmt::format("already has a close with the id \"{}\" and another {}; what is recorded never changes",
                         excerpt(close.id), known.time == close.time ? "size" : "time");
  }

  if (close.id != inferred_close_id) explain_inferred(close);
  const auto whole = std::ranges::find_if(closes, [](const CloseEvent& known) { return !known.lots; });
  const bool comes_before_the_end =
      close.lots && whole != closes.end() && close.time <= whole->time && *close.lots < left();
  if (has_ended() && !comes_before_the_end)
    return fmt::format("was closed in full at {}, which this close does not fit; what is recorded never changes",
                       to_string(last));
  if (close.lots > left())
    return fmt::format("has only {} lots left to close; correct the lots", to_string(normalized(left())));
  if (!close.lots && close.time < last)
    return fmt::format("cannot be closed in full before its partial close at {}", to_string(last));
  closes.push_back(close);
  return std::nullopt;
}

}  // namespace clearday
