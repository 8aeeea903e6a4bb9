// Resettling and reversing a night both post what one run charges beyond another.
#include "core/time_text.h"
#include "corrections/type.h"
#include "swap/settle.h"

namespace clearday {
namespace {

constexpr CorrectionParameter day_parameter{"day", "DATE", "The night", parameter::as_date};

Date night_of(const Correction& correction) {
  const std::string& text = correction.parameters.at("day");
  return parsed_or_refuse(parse_date(text), "--day", text);
}

std::string subject(const Correction& correction) { return "night " + correction.parameters.at("day"); }

NightSettlement settlement_of(Database& database, Date night) {
  const std::optional<NightSettlement> settlement = current_settlement(database, night);
  if (!settlement)
    throw Error(Code::not_found, "the night of {} is not settled; clearday swap run does that", to_string(night));
  return *settlement;
}

void post_difference(Plan& plan, const RunTotals& wanted) {
  const Date night = night_of(plan.correction);
  const RunTotals settled(plan.book, plan.accounts, settlement_of(plan.database, night).run);
  // The house's accounts are all opened before the first entry is posted.
  std::vector<Entry> entries;
  for (const RunTotals::Due& due : wanted.charged_beyond(settled))
    entries.push_back(swap_entry(plan.accounts, plan.change, due));
  const Instant original = cutoffs_of(plan.database, night).first - nanosecond;
  for (Entry& entry : entries) {
    entry.book_at = original;
    plan.add(std::move(entry));
  }
}

void plan_resettlement(Plan& plan) {
  const Date night = night_of(plan.correction);
  if (settlement_of(plan.database, night).run) {
    const Findings differences = review_night(plan.book, plan.accounts, night);
    if (differences.count == 0)
      throw Error(Code::stale, "the night of {} agrees with its inputs, so there is nothing to resettle",
                  to_string(night));
    for (const std::string& difference : differences.first) plan.remark(difference);
  }
  plan.effect(fmt::format("Charges the night of {} by what the book now has", to_string(night)));
  post_difference(plan, plan.prepared ? RunTotals(plan.book, plan.accounts, plan.prepared)
                                      : price_unrecorded(plan.book, plan.accounts, night, false));
}

void plan_reversal(Plan& plan) {
  const Date night = night_of(plan.correction);
  if (!settlement_of(plan.database, night).run)
    throw Error(Code::stale, "the night of {} is already reversed", to_string(night));
  plan.effect(fmt::format("Takes back all that was charged for the night of {}", to_string(night)));
  post_difference(plan, RunTotals(plan.accounts));
}

void apply(Plan& plan, Change& change) {
  record_settlement(change, night_of(plan.correction), plan.prepared, plan.correction.number, plan.first_entry);
}

void plan_undo(Plan& plan, const Correction& original) {
  plan.effect(fmt::format("Gives the night of {} the charges that it had before", to_string(night_of(original))));
}

void apply_undo(Plan& plan, Change& change, const Correction& original) {
  const Date night = night_of(original);
  const std::vector<NightSettlement> own =
      settlements_where(plan.database, "day = $1 AND correction = $2", {night, original.number});
  record_settlement(change, night, own.at(0).replaced_run, plan.correction.number, plan.first_entry);
}

}  // namespace

bool has_changed_inputs(Database& database, const Correction& resettlement, std::string_view user) {
  const std::optional<std::int64_t> run = settlement_of(database, night_of(resettlement)).run;
  return database
      .integer(
          "SELECT link FROM chain WHERE link > $1 AND actor = $2 AND action LIKE 'import %' AND table_name NOT IN "
          "('entries', 'imports', 'accounts', 'account_changes', 'day_starts', 'settings') LIMIT 1",
          {run ? run_numbered(database, *run).link : 0, user})
      .has_value();
}

CorrectionType resettle_type() {
  return {.name = "resettle",
          .summary = "Price a settled night again, and post the difference",
          .example = "--day 2026-03-11",
          .parameters = parameter::with_posting({day_parameter}),
          .plan = plan_resettlement,
          .apply = apply,
          .prepare = [](Book& book, const Correction& correction) { return price_again(book, night_of(correction)); },
          .subject = subject,
          .plan_undo = plan_undo,
          .apply_undo = apply_undo};
}

CorrectionType reverse_night_type() {
  return {.name = "reverse-night",
          .summary = "Take back a whole night's swap",
          .example = "--day 2026-03-11",
          .parameters = parameter::with_posting({day_parameter}),
          .plan = plan_reversal,
          .apply = apply,
          .subject = subject,
          .plan_undo = plan_undo,
          .apply_undo = apply_undo};
}

}  // namespace clearday
