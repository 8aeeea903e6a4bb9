#include "corrections/review_rules.h"

#include <fmt/ranges.h>

#include <ranges>

#include "corrections/corrections.h"
#include "corrections/types/break_money.h"
#include "daily/decisions.h"
#include "daily/refunds.h"

namespace clearday {
namespace {

/// Empty if the proposal still fits its breaks.
std::string why_void(Database& database, const Correction& proposal) {
  std::map<std::int64_t, std::int64_t> contents;
  database.query("SELECT break, content FROM break_events WHERE correction = $1 AND correction IS NOT NULL",
                 {proposal.number}, [&](const ResultRow& row) { contents[row.integer(0)] = row.integer(1); });
  for (const Break& one : breaks_numbered(database, breaks_named_by(proposal))) {
    if (one.state != BreakState::open) return fmt::format("break {} is {} now", one.id, one.state_name());
    if (one.item.content() != contents[one.id]) return fmt::format("the rows of break {} have changed", one.id);
  }
  return "";
}

std::vector<std::string> void_proposals(Book& book) {
  Change change = book.change("void proposals");
  std::vector<Correction> waiting;
  for_each_correction(change.database(),
                      "type IN ('refund', 'write-off') AND NOT EXISTS (SELECT 1 FROM correction_events e WHERE "
                      "e.correction = corrections.seq AND e.state <> 'proposed')",
                      {}, [&](Correction& one) { waiting.push_back(std::move(one)); });
  std::vector<std::string> voided;
  for (Correction& proposal : waiting) {
    const std::string why = why_void(change.database(), proposal);
    if (why.empty()) continue;
    add_event(change, proposal, {.state = CorrectionState::withdrawn, .actor = "(run)", .note = "void: " + why});
    BreakWriter writer(change);
    for (const Break& one : breaks_numbered(change.database(), breaks_named_by(proposal)))
      writer.record(one, {.event = "voided", .note = proposal.id, .correction = proposal.number, .actor = "(run)"});
    writer.finish();
    voided.push_back(proposal.id);
  }
  change.commit();
  return voided;
}

std::string_view field_of(const Break& one, std::string_view field) {
  if (field == "leg") return one.item.leg;
  if (field == "kind") return one.kind();
  if (field == "type") return name_among(type_of(one.item.type, one.item.rows.front().amount), kind_names);
  if (field == "currency") return one.currency();
  const auto row =
      std::ranges::find(one.item.rows, field == "platform_status" ? platform : counterparty, &ItemRow::side);
  if (row == one.item.rows.end()) return {};
  return row->status;
}

bool takes(const ReviewRule& rule, const Break& one) {
  // Closing it for its other difference would hide the fee's.
  if (rule.action != RuleAction::assign && one.item.outcome != Outcome::fee_mismatch &&
      (one.item.differences & bit_of(Field::fee)) != 0)
    return false;
  const std::map<std::string, Decimal> remaining = one.remaining();
  // A break with no difference in money is not a small one.
  const Decimal size = abs(remaining.begin()->second);
  if (rule.under && (remaining.size() > 1 || size == Decimal{} || size >= *rule.under)) return false;
  return std::ranges::all_of(rule.where, [&](const Selection& where) {
    return std::ranges::any_of(
        where.values, [&](const std::string& value) { return equal_ignoring_case(value, field_of(one, where.field)); });
  });
}

class RuleRunner {
 public:
  RuleRunner(Book& book, Progress& progress, Review& review)
      : book_(book), database_(book.database()), progress_(progress), review_(review), spec_(book_spec(database_)) {}

  void run() {
    if (spec_.rules.empty()) return;
    for (const auto& [rule, ids] : choose()) {
      const std::string actor = fmt::format("(rule {})", rule->name);
      if (rule->action == RuleAction::explain || rule->action == RuleAction::assign) {
        review_.decided += decide(book_, {rule->action == RuleAction::explain ? Decision::explain : Decision::assign,
                                          ids, rule->name, rule->assignee, actor});
      } else if (book_.user(Role::operator_role).empty()) {
        review_.notes.add("rule \"{}\" fits {}, and a correction takes two people; add users", excerpt(rule->name),
                          counted(ids.size(), "break"));
      } else {
        for (const std::span<const std::int64_t> some : ids | std::views::chunk(most_breaks_per_correction))
          propose_for(*rule, actor, some);
      }
    }
  }

 private:
  /// Rules leave a break alone once a proposal or a person has dealt with it, until its rows change.
  std::map<const ReviewRule*, std::vector<std::int64_t>> choose() const {
    const Transaction snapshot = book_.snapshot();
    std::map<std::int64_t, std::string> last_events;
    database_.scan(
        "SELECT e.break, e.event FROM break_events e JOIN breaks b ON b.id = e.break WHERE b.state = 'open' AND "
        "e.event NOT IN ('noted', 'assigned') ORDER BY e.seq",
        {}, [&](const ResultRow& row) { last_events[row.integer(0)] = row.text(1); });
    const Date today = Date::in_utc(book_.now());
    std::map<const ReviewRule*, std::vector<std::int64_t>> chosen;
    for_each_break(database_, "state = 'open' AND is_flagged = 0 ORDER BY id", {}, [&](const Break& one) {
      const auto last = last_events.find(one.id);
      if (last != last_events.end() &&
          !std::ranges::contains(std::array<std::string_view, 3>{"voided", "changed", "came_back"}, last->second))
        return;
      const auto rule = std::ranges::find_if(spec_.rules, [&](const ReviewRule& candidate) {
        return takes(candidate, one) && today >= one.since() + candidate.after_days;
      });
      if (rule != spec_.rules.end() && (rule->action != RuleAction::assign || one.assignee.empty()))
        chosen[&*rule].push_back(one.id);
    });
    return chosen;
  }

  /// Gives the breaks for which the rule's correction can be made.
  std::vector<std::int64_t> fit_for(const ReviewRule& rule, std::span<const std::int64_t> ids) {
    const Transaction snapshot = book_.snapshot();
    const DailyRun run = last_run(database_);
    const std::vector<Break> breaks = breaks_numbered(database_, ids);
    std::optional<RefundPlanner> refunds;
    if (rule.action == RuleAction::refund) refunds.emplace(book_, breaks);
    std::vector<std::int64_t> fit;
    for (const Break& one : breaks) {
      noting_refusal(rule, [&] {
        const BreakSum sum = sum_of(book_, one, run.leg(one.item.leg));
        if (refunds) refunds->plan(one, sum.surplus);
        fit.push_back(one.id);
      });
    }
    return fit;
  }

  void propose_for(const ReviewRule& rule, const std::string& actor, std::span<const std::int64_t> ids) {
    noting_refusal(rule, [&] {
      const std::vector<std::int64_t> fit = fit_for(rule, ids);
      if (fit.empty()) return;
      const std::string type = rule.action == RuleAction::refund ? "refund" : "write-off";
      const Request request{.id = fmt::format("rule-{}-{}", type, last_seq(database_, "corrections") + 1),
                            .type = type,
                            .parameters = {{"breaks", fmt::to_string(fmt::join(fit, ","))}},
                            .reason = rule.name,
                            .proposer = actor};
      review_.proposed.push_back(propose(book_, request, progress_).id);
    });
  }

  void noting_refusal(const ReviewRule& rule, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (!is_refusal(error.code())) throw;
      review_.notes.add("rule \"{}\": {}", excerpt(rule.name), error.what());
    }
  }

  Book& book_;
  Database& database_;
  Progress& progress_;
  Review& review_;
  Spec spec_;
};

}  // namespace

Review review_breaks(Book& book, Progress& progress) {
  Review review{void_proposals(book)};
  RuleRunner(book, progress, review).run();
  return review;
}

}  // namespace clearday
