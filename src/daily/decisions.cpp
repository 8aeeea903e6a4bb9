#include "daily/decisions.h"

#include <ranges>
#include <set>

namespace clearday {
namespace {

using enum BreakState;

constexpr std::size_t breaks_per_batch = 8192;

class Decider {
 public:
  Decider(Change& change, const DecisionRequest& request)
      : database_(change.database()), request_(request), writer_(change) {}

  std::uint64_t run() && {
    std::vector<std::int64_t> ids;
    if (const auto* filter = std::get_if<BreakFilter>(&request_.breaks)) {
      for_each_break(database_, *filter, [&](const Break& one) {
        if (objection(one).empty()) ids.push_back(one.id);
      });
    } else {
      ids = std::ranges::to<std::vector>(std::ranges::to<std::set>(std::get<0>(request_.breaks)));
    }
    for (const std::span<const std::int64_t> some : ids | std::views::chunk(breaks_per_batch)) {
      for (Break& one : breaks_numbered(database_, some)) {
        if (const std::string why = objection(one); !why.empty())
          throw Error(Code::conflict, "break {} {}", one.id, why);
        apply(one);
      }
    }
    writer_.flush();
    for (Break& one : breaks_with(database_, "grouped", groups_)) {
      if (one.state == matched) reopen(one, "unmatched");
    }
    writer_.finish();
    return changed_;
  }

 private:
  std::string objection(const Break& one) const {
    const auto unless = [&](bool is_fit, std::string_view remedy) {
      return is_fit ? "" : fmt::format("is {}; {}", one.state_name(), remedy);
    };
    switch (request_.decision) {
      case Decision::explain:
        return unless(one.state == open || one.state == explained, "only an open break can be explained");
      case Decision::reopen:
        return unless(one.state == open || one.state == explained,
                      "only an explained break is reopened; use unmatch, or undo its correction");
      case Decision::unmatch:
        return unless(one.state == matched || (one.state == open && one.moved == Decimal{}),
                      "only a match or an open pair can be taken apart");
      default: return "";
    }
  }

  bool last_event_is(const Break& one, std::string_view event) const {
    const std::vector<BreakEvent> history = history_of(database_, one.id);
    return !history.empty() && history.back().event == event && history.back().note == request_.note;
  }

  void record(const Break& one, std::string event, std::string note) {
    writer_.record(one, {.event = std::move(event), .note = std::move(note), .actor = request_.actor});
    ++changed_;
  }

  void reopen(Break& one, std::string event) {
    one.state = open;
    one.group = 0;
    record(one, std::move(event), request_.note);
  }

  void apply(Break& one) {
    switch (request_.decision) {
      case Decision::assign:
        if (std::exchange(one.assignee, request_.assignee) != request_.assignee)
          record(one, "assigned", request_.assignee);
        return;
      case Decision::note:
        if (!last_event_is(one, "noted")) record(one, "noted", request_.note);
        return;
      case Decision::explain:
        one.is_flagged = false;
        if (std::exchange(one.state, explained) == open || !last_event_is(one, "explained"))
          record(one, "explained", request_.note);
        return;
      case Decision::reopen:
        if (one.state != open) reopen(one, "reopened");
        return;
      case Decision::unmatch:
        if (one.state == matched) {
          groups_.push_back(one.group);
        } else if (one.is_live && one.item.rows.front().side != one.item.rows.back().side &&
                   !last_event_is(one, "unpaired") && !last_event_is(one, "unmatched")) {
          record(one, "unpaired", request_.note);
        }
    }
  }

  Database& database_;
  const DecisionRequest& request_;
  BreakWriter writer_;
  std::vector<std::int64_t> groups_;
  std::uint64_t changed_ = 0;
};

void refuse_unless_they_match(std::span<const Break> group, bool allows_difference) {
  if (group.size() < 2) throw Error(Code::bad_usage, "a match takes at least two breaks");
  std::map<std::string, Decimal> sum;
  for (const Break& one : group) {
    if (one.state != open)
      throw Error(Code::conflict, "break {} is {}; only open breaks can be matched", one.id, one.state_name());
    if (one.item.leg != group.front().item.leg)
      throw Error(Code::bad_usage, "break {} is on leg {} and break {} on leg {}; a match is within one leg",
                  group.front().id, group.front().item.leg, one.id, one.item.leg);
    for (const auto& [currency, amount] : one.remaining()) sum[currency] += amount;
  }
  for (const auto& [currency, amount] : sum) {
    if (amount != Decimal{} && !allows_difference)
      throw Error(
          Code::bad_usage,
          "break {} and those with it leave a difference of {} {}; write that off first, or give --allow-difference",
          group.front().id, to_string(amount), currency);
  }
}

}  // namespace

std::uint64_t decide(Book& book, const DecisionRequest& request) {
  Change change = book.change(fmt::format("breaks {}", name_among(request.decision, decision_names)));
  const std::uint64_t changed = Decider(change, request).run();
  change.commit();
  return changed;
}

std::uint64_t match_by_hand(Book& book, std::span<const std::vector<std::int64_t>> groups, std::string_view note,
                            bool allows_difference) {
  Change change = book.change("breaks match");
  BreakWriter writer(change);
  std::set<std::int64_t> seen;
  std::uint64_t changed = 0;
  for (const std::vector<std::int64_t>& ids : groups) {
    std::vector<Break> group = breaks_numbered(change.database(), ids);
    for (const Break& one : group) {
      if (!seen.insert(one.id).second) throw Error(Code::bad_usage, "break {} is in two matches; keep one", one.id);
    }
    const auto is_done = [&](const Break& one) { return one.state == matched && one.group == group.front().id; };
    if (group.size() > 1 && std::ranges::all_of(group, is_done)) continue;
    refuse_unless_they_match(group, allows_difference);
    for (Break& one : group) {
      one.state = matched;
      one.group = group.front().id;
      one.is_flagged = false;
      writer.record(one, {"matched", std::string(note)});
    }
    changed += group.size();
  }
  writer.finish();
  change.commit();
  return changed;
}

}  // namespace clearday
