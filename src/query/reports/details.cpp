// The reports that list single breaks and items.
#include <ranges>

#include "daily/item_file.h"
#include "daily/listing.h"
#include "query/reports.h"

namespace clearday {
namespace {

void list_differences(const ReportRequest& request, const TextRowSink& add) {
  using enum BreakState;
  const Date today = Date::in_utc(request.book.now());
  const BreakFilter filter{.states = {open, explained, matched, refunded, written_off},
                           .first_day = request.days.first,
                           .last_day = request.days.end - 1,
                           .leg = request.leg};
  for_each_break(request.book.database(), filter, [&](const Break& one) {
    const auto is_zero = [](const Decimal& amount) { return amount == Decimal{}; };
    if (!one.is_live || !std::ranges::all_of(one.item.difference() | std::views::values, is_zero))
      add(break_row(one, today));
  });
}

/// Reads only the days whose totals show such an item.
template <class MayHave, class IsListed>
void list_items(const ReportRequest& request, const TextRowSink& add, MayHave may_have, IsListed is_listed) {
  for (const auto& [day, items] : request.state.days) {
    if (std::ranges::none_of(items.totals | std::views::keys,
                             [&](const ItemClass& of) { return request.wants(of.leg) && may_have(day, of); }))
      continue;
    for_each_item(request.book.files().path(items.file), [&](const Item& item) {
      if (request.wants(item.leg) && is_listed(item)) add(item_row(item));
    });
  }
}

void list_in_transit(const ReportRequest& request, const TextRowSink& add) {
  list_items(
      request, add,
      [&](Date day, const ItemClass& of) { return request.holds(day) && std::ranges::contains(hold_names, of.kind); },
      [](const Item& item) { return item.hold != Hold::none; });
}

void list_cut_over(const ReportRequest& request, const TextRowSink& add) {
  list_items(
      request, add, [&](Date day, const ItemClass& of) { return request.holds(day) != request.holds(of.row_day); },
      [&](const Item& item) {
        return std::ranges::any_of(
            item.rows, [&](const ItemRow& row) { return request.holds(row.day) != request.holds(item.day()); });
      });
}

}  // namespace

Report differences_report() {
  return {"differences", "Each break that has a difference in money", Report::Span::some_days, break_columns(),
          list_differences};
}
Report in_transit_report() {
  return {"in-transit", "Each row that waits for its partner or for a missing file", Report::Span::any_days,
          item_columns(), list_in_transit};
}
Report cut_over_report() {
  return {"cut-over", "Each pair with one row in the month and one outside it", Report::Span::a_month, item_columns(),
          list_cut_over};
}

}  // namespace clearday
