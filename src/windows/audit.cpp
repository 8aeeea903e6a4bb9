#include <ranges>

#include "windows/audit_data.h"

namespace clearday {
namespace {

/// Every count is right, and every sum is off by less than the last of 12 digits.
bool are_sums_of_doubles(const AuditData& data, std::span<const WindowDifference> differences) {
  return data.has_sums && std::ranges::all_of(differences, [&](const WindowDifference& one) {
           const Decimal size = std::max(abs(one.ours.sum), Decimal{1});
           const Decimal gap = abs(one.theirs.sum - one.ours.sum);
           return (!data.has_counts || one.ours.count == one.theirs.count) && gap < Decimal{1, one.ours.sum.scale} &&
                  size.scale + 12 <= Decimal::max_scale && gap < Decimal{size.units, size.scale + 12};
         });
}

/// Rows whose amount is just what their window lacks or has too much of.
std::vector<RowAtFault> suspects(const AuditData& data, std::span<const WindowId> differing) {
  WindowFigures gaps;
  for (const WindowId& id : differing) gaps[id] = figures_in(data.theirs, id) - figures_in(data.ours, id);
  std::vector<RowAtFault> faults;
  for (const RawRow& row : data.has_sums ? std::span(data.rows) : std::span<const RawRow>()) {
    const auto gap = gaps.find({row.key, row.window.start});
    if (gap != gaps.end() && data.agree(gap->second, {-1, -row.amount}))
      faults.push_back(data.fault(row, "perhaps left out"));
    if (gap != gaps.end() && data.agree(gap->second, {1, row.amount}))
      faults.push_back(data.fault(row, "perhaps counted twice"));
  }
  return faults;
}

}  // namespace

Audit audit_windows(const EventSpec& spec, const AuditRequest& request) {
  const AuditData data(spec, request);
  Audit audit{data.rows.size(), 0, data.has_counts, data.has_sums};
  audit.windows = static_cast<std::uint64_t>(std::ranges::count_if(
      data.ours | std::views::keys, [&](const WindowId& id) { return data.starts.holds(id.second); }));
  const std::vector<WindowId> differing = data.differing(data.ours);
  if (differing.empty()) return audit;
  for (const WindowId& id : differing)
    audit.differences.emplace_back(id.second, data.keys[id.first], figures_in(data.ours, id),
                                   figures_in(data.theirs, id));
  std::ranges::sort(audit.differences, {}, [](const WindowDifference& one) { return std::tie(one.start, one.key); });

  for (const auto explain : {explain_by_moved_rows, explain_by_duplicates, explain_by_late_rows}) {
    for (Explanation& explanation : explain(data)) {
      if (audit.causes.empty()) audit.faults = std::move(explanation.faults);
      audit.causes.push_back(std::move(explanation.cause));
    }
  }
  if (audit.causes.empty() && are_sums_of_doubles(data, audit.differences))
    audit.causes.push_back({"double", "the sums were added up as doubles"});
  if (audit.causes.empty()) audit.faults = suspects(data, differing);
  std::ranges::stable_sort(audit.faults, {}, &RowAtFault::line);
  return audit;
}

}  // namespace clearday
