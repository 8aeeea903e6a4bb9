// Causes that leave rows out, or count them again.
#include <ranges>
#include <set>

#include "windows/audit_data.h"

namespace clearday {
namespace {

/// With more ways to choose a window's rows, some choice would fit by chance.
constexpr std::size_t most_choices = 50'000;

using RowList = std::vector<const RawRow*>;

std::optional<Explanation> if_dropping_fits(const AuditData& data, const RowList& dropped, Cause cause,
                                            const std::string& fate) {
  WindowFigures figures = data.ours;
  Explanation explanation{std::move(cause)};
  for (const RawRow* row : dropped) {
    figures[{row->key, row->window.start}] += {-1, -row->amount};
    if (data.starts.holds(row->window.start)) explanation.faults.push_back(data.fault(*row, fate));
  }
  return !dropped.empty() && data.differing(figures).empty() ? std::optional(std::move(explanation)) : std::nullopt;
}

/// The rows that were late by the most, as many as it takes to make up what the results lack in all.
std::optional<Explanation> drop_the_latest(const AuditData& data, bool by_window, bool for_each_key) {
  std::vector<Instant> latest(data.keys.size(), no_time);
  std::vector<std::pair<Int128, const RawRow*>> late;
  for (const RawRow& row : data.rows) {
    Instant& seen = latest[for_each_key ? row.key : 0];
    const Instant due = by_window ? row.window.end : row.time + nanosecond;
    if (seen >= due && data.starts.holds(row.window.start))
      late.emplace_back(Int128{seen.ns} - (by_window ? due : row.time).ns, &row);
    seen = std::max(seen, row.time);
  }
  std::ranges::sort(late, std::greater());
  Figures lacking;
  for (const WindowId& id : data.differing(data.ours))
    lacking += figures_in(data.ours, id) - figures_in(data.theirs, id);
  Figures taken;
  RowList dropped;
  for (std::size_t i = 0; i < late.size(); ++i) {
    taken += {1, late[i].second->amount};
    dropped.push_back(late[i].second);
    const bool is_last_as_late = i + 1 == late.size() || late[i + 1].first < late[i].first;
    if (!is_last_as_late || !data.agree(taken, lacking)) continue;
    const std::string detail = fmt::format("rows were dropped once the latest time{} was {} or more past {}",
                                           for_each_key ? " of their key" : "", duration_text(late[i].first),
                                           by_window ? "the end of their window" : "their own");
    if (auto found = if_dropping_fits(data, dropped, {"dropped_late_rows", detail}, "dropped as late")) return found;
  }
  return std::nullopt;
}

bool choose(std::span<const RawRow* const> rows, std::int64_t count, const Decimal& sum, RowList& chosen) {
  if (count == 0) return sum == Decimal{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    chosen.push_back(rows[i]);
    if (choose(rows.subspan(i + 1), count - 1, sum - rows[i]->amount, chosen)) return true;
    chosen.pop_back();
  }
  return false;
}

/// Those of a window's rows that add up to its surplus: a run of them, as after a replay, or any few.
std::optional<RowList> counted_again(const RowList& rows, Figures surplus) {
  if (surplus.count <= 0 || rows.empty()) return std::nullopt;
  Figures all;
  for (const RawRow* row : rows) all += {1, row->amount};
  RowList chosen;
  for (; surplus.count >= all.count && chosen.size() < 10 * rows.size(); surplus = surplus - all)
    chosen.append_range(rows);
  const auto count = static_cast<std::size_t>(surplus.count);
  if (count == 0 || count > rows.size())
    return count == 0 && surplus.sum == Decimal{} ? std::optional(chosen) : std::nullopt;

  Decimal run;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    run += i < count ? rows[i]->amount : rows[i]->amount - rows[i - count]->amount;
    if (i + 1 < count || run != surplus.sum) continue;
    chosen.append_range(std::span(rows).subspan(i + 1 - count, count));
    return chosen;
  }
  std::size_t choices = 1;
  for (std::size_t i = 0; i < std::min(count, rows.size() - count) && choices <= most_choices; ++i)
    choices = choices * (rows.size() - i) / (i + 1);
  return choices <= most_choices && rows.size() <= 400 && count <= 12 &&
                 choose(rows, surplus.count, surplus.sum, chosen)
             ? std::optional(chosen)
             : std::nullopt;
}

std::optional<Explanation> if_rows_counted_twice(const AuditData& data) {
  if (!data.has_counts || !data.has_sums) return std::nullopt;
  std::map<WindowId, RowList> windows;
  for (const WindowId& id : data.differing(data.ours)) windows[id];
  for (const RawRow& row : data.rows) {
    if (const auto window = windows.find({row.key, row.window.start}); window != windows.end())
      window->second.push_back(&row);
  }
  Explanation explanation{{"duplicates", "rows were counted more than once"}};
  for (const auto& [id, rows] : windows) {
    const std::optional<RowList> again = counted_again(rows, figures_in(data.theirs, id) - figures_in(data.ours, id));
    if (!again) return std::nullopt;
    for (const RawRow* row : *again) explanation.faults.push_back(data.fault(*row, "counted again"));
  }
  return explanation;
}

std::optional<Explanation> if_repeats_were_dropped(const AuditData& data) {
  RowList sorted;
  for (const RawRow& row : data.rows) sorted.push_back(&row);
  const auto content = [](const RawRow* row) { return std::tie(row->key, row->time, row->amount); };
  std::ranges::stable_sort(sorted, {}, content);
  RowList repeats;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (content(sorted[i]) == content(sorted[i - 1])) repeats.push_back(sorted[i]);
  }
  return if_dropping_fits(
      data, repeats,
      {"duplicates", "the raw rows have repeats of the same key, time and amount, which were counted once"},
      "dropped as a repeat");
}

}  // namespace

std::vector<Explanation> explain_by_late_rows(const AuditData& data) {
  for (const auto& [for_each_key, by_window] :
       std::views::cartesian_product(std::array{false, true}, std::array{true, false})) {
    if (std::optional<Explanation> found = drop_the_latest(data, by_window, for_each_key)) return {*std::move(found)};
  }
  return {};
}

std::vector<Explanation> explain_by_duplicates(const AuditData& data) {
  std::optional<Explanation> found = if_repeats_were_dropped(data).or_else([&] { return if_rows_counted_twice(data); });
  return found ? std::vector{*std::move(found)} : std::vector<Explanation>();
}

}  // namespace clearday
