#include "cli/reports.h"

#include <fmt/ranges.h>

#include <ranges>

#include "core/text.h"

namespace clearday::cli {
namespace {

/// Each kind, with its count on each leg.
using CountRows = std::vector<std::pair<std::string, std::vector<std::uint64_t>>>;

void print_counts(const std::vector<std::string>& legs, const CountRows& rows) {
  std::vector<ListColumn> columns = {{""}};
  for (const std::string& leg : legs) columns.push_back({leg, ListColumn::Type::count});
  List list(columns, List::Style::table);
  for (const auto& [kind, counts] : rows) {
    TextRow cells = {kind};
    cells.append_range(counts | std::views::transform(grouped));
    if (kind == "matched" || std::ranges::max(counts) > 0) list.add_texts(cells);
  }
  list.finish("  ");
}

}  // namespace

void print_report(const Reconciliation& result, const Path& folder) {
  print(fmt::format("Reconciled {}: {}. See {}\n", counted(result.rows, "row"), counted(result.breaks(), "break"),
                    (folder / "breaks.csv").string()));
  CountRows rows;
  const auto add_row = [&](Outcome outcome) {
    auto& counts = rows.emplace_back(outcome_names[index_of(outcome)], std::vector<std::uint64_t>()).second;
    for (const Reconciliation::LegCounts& leg : result.legs) counts.push_back(leg.counts[index_of(outcome)]);
  };
  for (const Outcome outcome : {Outcome::matched, Outcome::failed_attempt, Outcome::not_paid_out}) add_row(outcome);
  for (std::size_t outcome = 0; is_break(static_cast<Outcome>(outcome)); ++outcome)
    add_row(static_cast<Outcome>(outcome));
  print_counts(result.legs | std::views::transform(&Reconciliation::LegCounts::name) | std::ranges::to<std::vector>(),
               rows);
  if (result.broken_on_several_legs > 0)
    print(fmt::format("  Broken on more than one leg: {}\n", counted(result.broken_on_several_legs, "payment")));
  if (result.rows_on_no_leg > 0) print(fmt::format("  On no leg: {}\n", counted(result.rows_on_no_leg, "row")));
  if (result.rows_selected_by_no_leg > 0)
    print(fmt::format("  Selected by no `where`: {}\n", counted(result.rows_selected_by_no_leg, "row")));
}

Object to_object(const SwapRun& run) {
  Object totals;
  Object accrued;
  for (const auto& [currency, total] : run.totals) totals.add(currency, to_string(total));
  for (const auto& [currency, change] : run.accrued) accrued.add(currency, to_string(change));
  return Object()
      .add_flag("already_settled", run.state == SwapRun::State::settled_before || run.state == SwapRun::State::reversed)
      .add("positions", run.positions)
      .add("totals", totals)
      .add("accrued", accrued)
      .add("skipped_nights", run.skipped_nights)
      .add("difference_count", run.differences.count)
      .add("differences", run.differences.first);
}

Object to_object(const StatementRun& run) {
  return Object()
      .add("issued", run.issued)
      .add("revised", run.revised)
      .add("unchanged", run.unchanged)
      .add("revised_in_other_periods", run.revised_in_other_periods)
      .add("waiting", run.waiting);
}

void print_copy(bool json, const BookCopy& copy, std::string_view done, const Path& folder) {
  print_result(json,
               Object()
                   .add("rows", copy.rows)
                   .add("files", copy.files)
                   .add("chain_head", copy.chain_head)
                   .add("folder", folder.string()),
               fmt::format("{} {}: {} and {}.\nChain head: {}", done, folder.string(), counted(copy.rows, "row"),
                           counted(copy.files, "file"), copy.chain_head));
}

void print_report(const DaySummary& summary) {
  print(fmt::format("Reconciled {} of {}: {}", counted(summary.rows, "row"), to_string(summary.day),
                    counted(static_cast<std::uint64_t>(summary.open_breaks), "open break")));
  print(summary.open_from_earlier_days > 0
            ? fmt::format(", and {} from earlier days.\n",
                          grouped(static_cast<std::uint64_t>(summary.open_from_earlier_days)))
            : ".\n");
  std::vector<std::string> legs;
  CountRows rows;
  for (const DaySummary::LegCounts& leg : summary.legs) {
    auto counts = leg.counts;
    counts.emplace(counts.begin() + 1, "failed_attempt", leg.failed_attempts);
    for (const auto& [kind, count] : counts) {
      auto row = std::ranges::find(rows, kind, [](const auto& one) { return one.first; });
      if (row == rows.end()) row = rows.emplace(row, kind, std::vector<std::uint64_t>(summary.legs.size()));
      row->second[legs.size()] = kind == "payout_notice" ? 0 : static_cast<std::uint64_t>(count);
    }
    legs.push_back(leg.name);
  }
  if (!legs.empty()) print_counts(legs, rows);
}

void print_report(const DayClose& result) {
  if (result.reconciliation) print_report(result.reconciliation->summary);
  if (result.swap) print(result.swap->describe() + '\n');
  if (result.statements) print(result.statements->describe() + '\n');
  if (result.monthly_statements) print("For the month: " + result.monthly_statements->describe() + '\n');
  for (const std::string& reason : result.waiting_for) print(fmt::format("Waiting: {}\n", reason));
}

}  // namespace clearday::cli
