// The summaries of channels and of providers: each leg's two sides, and what came of them.
#include <ranges>

#include "daily/breaks.h"
#include "query/reports.h"

namespace clearday {
namespace {

struct LegLine {
  /// Of the rows that moved money.
  Sides<MoneySum> sides;
  Decimal refunds;
  std::int64_t matched = 0;
  std::int64_t in_transit = 0;
  std::int64_t missing_file = 0;
  std::int64_t open_breaks = 0;
  Decimal at_risk;
};

void count_items(const ReportRequest& request, const RunLeg& leg, std::map<std::string, LegLine>& lines) {
  for (const DayState& day : request.state.days | std::views::values) {
    for (const auto& [of, sum] : day.totals) {
      if (of.leg != leg.name || !request.holds(of.row_day)) continue;
      LegLine& line = lines[of.currency];
      if (of.kind == "matched" && of.side == platform && of.standing == Standing::paid) line.matched += sum.rows;
      if (of.kind == "in_transit") line.in_transit += sum.rows;
      if (of.kind == "missing_file") line.missing_file += sum.rows;
    }
  }
}

std::map<std::string, LegLine> lines_of(const ReportRequest& request, const RunLeg& leg) {
  std::map<std::string, LegLine> lines;
  for (const std::size_t side : {platform, counterparty}) {
    for (const auto& [of, sum] : request.state.taken(leg.name, side, request.days)) {
      LegLine& line = lines[of.currency];
      if (of.standing != Standing::paid) continue;
      line.sides[side] += sum;
      if (side == counterparty && of.type == Kind::refund) line.refunds += sum.amount;
    }
  }
  for (const auto& [of, sum] : request.state.in_no_item(leg.name, platform, request.days))
    lines[of.first].matched += of.second == Standing::paid ? sum.rows : 0;
  count_items(request, leg, lines);
  for_each_break(request.book.database(),
                 {.states = {BreakState::open},
                  .first_day = request.days.first,
                  .last_day = request.days.end - 1,
                  .leg = leg.name},
                 [&](const Break& one) {
                   ++lines[one.currency()].open_breaks;
                   for (const auto& [currency, amount] : one.remaining()) lines[currency].at_risk += abs(amount);
                 });
  return lines;
}

template <SourceRole Role>
void run(const ReportRequest& request, const TextRowSink& add) {
  for (const RunLeg& leg : request.state.run.legs) {
    if (leg.role != Role || !request.wants(leg.name)) continue;
    for (const auto& [currency, line] : lines_of(request, leg)) {
      const auto& [ours, theirs] = line.sides;
      const auto text = [zero = Decimal{0, std::max(ours.amount.scale, theirs.amount.scale)}](const Decimal& amount) {
        return to_string(zero + amount);
      };
      add({leg.name, currency, std::to_string(ours.rows), text(ours.amount), std::to_string(theirs.rows),
           text(theirs.amount), text(theirs.amount - ours.amount), text(line.refunds), text(theirs.fee),
           std::to_string(line.matched), std::to_string(line.in_transit), std::to_string(line.missing_file),
           std::to_string(line.open_breaks), text(line.at_risk)});
    }
  }
}

std::vector<ListColumn> columns() {
  using enum ListColumn::Type;
  return {{"leg"},
          {"currency"},
          {"platform_rows", count},
          {"platform_amount", amount},
          {"counterparty_rows", count},
          {"counterparty_amount", amount},
          {"difference", amount},
          {"refunds", amount},
          {"fees", amount},
          {"matched", count},
          {"in_transit", count},
          {"missing_file", count},
          {"open_breaks", count},
          {"at_risk", amount}};
}

}  // namespace

Report channels_report() {
  return {"channels", "Each sales channel against the platform", Report::Span::some_days, columns(),
          run<SourceRole::channel>};
}
Report providers_report() {
  return {"providers", "Each payment provider against the platform", Report::Span::some_days, columns(),
          run<SourceRole::provider>};
}

}  // namespace clearday
