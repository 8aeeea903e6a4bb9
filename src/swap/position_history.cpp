#include "swap/position_history.h"

#include <algorithm>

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

Parsed<bool> PositionHistory::add(const CloseEvent& close) {
  if (close.time < opened)
    return std::unexpected("would be closed before the position was opened; correct one of the times");
  const auto whole = std::ranges::find_if(closes, [](const CloseEvent& known) { return !known.lots; });
  const Instant last = closes.empty() ? opened : std::ranges::max(closes, {}, &CloseEvent::time).time;
  for (const CloseEvent& known : closes) {
    const bool is_same =
        known.time == close.time && (known.lots == close.lots || (!known.lots && close.lots == left()) ||
                                     (!close.lots && left().units == 0 && known.time == last));
    if (is_same && (known.id == close.id || known.id.empty() || close.id.empty())) return false;
    if (!close.id.empty() && known.id == close.id)
      return std::unexpected(
          fmt::format("already has a close with the id \"{}\" and another {}; what is recorded never changes",
                      excerpt(close.id), known.time == close.time ? "size" : "time"));
  }

  const bool comes_before_the_end =
      close.lots && whole != closes.end() && close.time <= whole->time && *close.lots < left();
  if (has_ended() && !comes_before_the_end)
    return std::unexpected(fmt::format(
        "was closed in full at {}, which this close does not fit; what is recorded never changes", to_string(last)));
  if (close.lots > left())
    return std::unexpected(
        fmt::format("has only {} lots left to close; correct the lots", to_string(normalized(left()))));
  if (!close.lots && close.time < last)
    return std::unexpected(fmt::format("cannot be closed in full before its partial close at {}", to_string(last)));
  closes.push_back(close);
  return true;
}

}  // namespace clearday
