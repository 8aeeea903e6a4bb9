#include "core/time_text.h"
#include "corrections/type.h"

namespace clearday {
namespace {

void move_legs(Entry& entry, const Account& from, const Account& to) {
  if (!std::ranges::contains(entry.legs, from.number, &EntryLeg::account))
    throw Error(Code::stale, "the entry does not post to {}", excerpt(from.id));
  if (std::ranges::contains(entry.legs, to.number, &EntryLeg::account))
    throw Error(Code::stale, "the entry already posts to {}", excerpt(to.id));
  if (&from.currency != &to.currency)
    throw Error(Code::bad_usage, "{} is in {} and {} in {}", excerpt(from.id), from.currency.code, excerpt(to.id),
                to.currency.code);
  for (EntryLeg& leg : entry.legs) {
    if (leg.account == from.number) leg.account = to.number;
  }
}

void plan(Plan& plan) {
  const std::optional<std::string> from = plan.correction.parameter("account");
  const std::optional<std::string> to = plan.correction.parameter("to-account");
  const std::optional<std::string> time = plan.correction.parameter("to-time");
  if (from.has_value() != to.has_value() || (!to && !time))
    throw Error(Code::bad_usage, "give --account with --to-account, or --to-time, or all three");
  if (time && plan.correction.parameter("at"))
    throw Error(Code::bad_usage, "--to-time says when it is booked, so leave --at out");

  const StoredEntry live = live_version(plan.database, plan.value("entry"));
  Entry moved = static_cast<const Entry&>(live);
  if (from && to) move_legs(moved, plan.accounts.named(*from), plan.accounts.named(*to));
  if (time) {
    moved.time = parsed_or_refuse(parse_instant(*time), "--to-time", *time);
    if (!to && moved.time == live.booked) throw Error(Code::stale, "the entry is already booked at {}", *time);
    plan.refuse_if_future(moved.time);
    plan.date_as_original();
  }
  const Instant place = time ? moved.time : live.booked;
  plan.supersede(live, std::move(moved), place);
}

}  // namespace

CorrectionType move_type() {
  using enum CorrectionParameter::Use;
  return {.name = "move",
          .summary = "Move an entry to another account or date",
          .example = "--entry t1 --account hudson --to-account thames",
          .parameters = parameter::with_posting(
              {{"entry", "ID", "The entry", parameter::as_text},
               {"account", "ID", "The account that it should not have gone to", parameter::as_text, optional},
               {"to-account", "ID", "The one that it should have", parameter::as_text, optional},
               {"to-time", "INSTANT", "The time that it should have had", parameter::as_instant, optional}}),
          .plan = plan};
}

}  // namespace clearday
