#include "cli/reports.h"

#include <fmt/ranges.h>

#include "core/text.h"

namespace clearday::cli {

void print_report(const Reconciliation& result, const Path& folder) {
  print(fmt::format("Reconciled {}: {}. See {}\n", counted(result.rows, "row"), counted(result.breaks(), "break"),
                    (folder / "breaks.csv").string()));
  std::vector<ListColumn> columns = {{""}};
  for (const Reconciliation::LegCounts& leg : result.legs) columns.push_back({leg.name, ListColumn::Type::count});
  List list(columns, List::Style::table);
  const auto add_row = [&](Outcome outcome) {
    std::vector<std::string> cells = {std::string(outcome_names[index_of(outcome)])};
    bool any = outcome == Outcome::matched;
    for (const Reconciliation::LegCounts& leg : result.legs) {
      cells.push_back(grouped(leg.counts[index_of(outcome)]));
      any = any || leg.counts[index_of(outcome)] > 0;
    }
    if (any) list.add_row(std::vector<std::string_view>(cells.begin(), cells.end()));
  };
  for (const Outcome outcome : {Outcome::matched, Outcome::failed_attempt, Outcome::not_paid_out}) add_row(outcome);
  for (std::size_t outcome = 0; is_break(static_cast<Outcome>(outcome)); ++outcome)
    add_row(static_cast<Outcome>(outcome));
  list.finish("  ");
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

void print_copy(bool json, const BookCopy& copy, std::string_view done) {
  print_result(json, Object().add("rows", copy.rows).add("files", copy.files).add("chain_head", copy.chain_head),
               fmt::format("{}: {} and {}.\nChain head: {}", done, counted(copy.rows, "row"),
                           counted(copy.files, "file"), copy.chain_head));
}

void print_report(const DayClose& result, const Book& book, Date day) {
  if (result.reconciliation) print_report(*result.reconciliation, reconciliation_folder(book, day));
  if (result.swap) print(result.swap->describe() + '\n');
  if (result.statements) print(result.statements->describe() + '\n');
  if (result.monthly_statements) print("For the month: " + result.monthly_statements->describe() + '\n');
  for (const std::string& reason : result.waiting_for) print(fmt::format("Waiting: {}\n", reason));
}

}  // namespace clearday::cli
