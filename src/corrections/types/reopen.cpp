#include "core/time_text.h"
#include "corrections/type.h"
#include "statements/statements.h"

namespace clearday {
namespace {

constexpr std::string_view last_month_mark = " through ";

Parsed<std::string> as_month(std::string_view text) { return parse_month(text).transform(month_name); }

Date month_in(std::string_view text) { return parsed_or_refuse(parse_month(text), "--month", text); }

/// The last month that was locked when it was reopened. Approval was bound to this effect.
Date last_month_reopened(const Correction& original) {
  const std::string& effect = original.preview.tables.at("effects").at(0).at(0);
  return month_in(effect.substr(effect.rfind(last_month_mark) + last_month_mark.size()));
}

// A later month's opening depends on an earlier one, so it cannot stay locked.
void plan(Plan& plan) {
  const Date month = month_in(plan.value("month"));
  const std::optional<Date> locked = locked_through(plan.database);
  if (!locked || *locked < month) throw Error(Code::stale, "{} is not locked", month_name(month));
  plan.effect(fmt::format("Reopens {}{}{}", month_name(month), last_month_mark, month_name(*locked)));
}

void apply(Plan& plan, Change& change) {
  const Date before = month_in(plan.value("month")) - 1;
  set_locked_through(change, before < plan.book.settings().start ? std::nullopt : std::optional(before));
}

}  // namespace

CorrectionType reopen_type() {
  return {
      .name = "reopen",
      .summary = "Reopen a locked month, and those after it",
      .example = "--month 2026-03",
      .parameters = {{"month", "MONTH", "Like 2026-03", as_month}},
      .plan = plan,
      .apply = apply,
      .subject = [](const Correction&) { return std::string("the lock"); },
      .plan_undo =
          [](Plan& plan, const Correction& original) {
            plan.effect("Locks the book again through " + month_name(last_month_reopened(original)));
          },
      .apply_undo = [](Plan& plan, Change& change,
                       const Correction& original) { lock_month(plan.book, change, last_month_reopened(original)); }};
}

}  // namespace clearday
