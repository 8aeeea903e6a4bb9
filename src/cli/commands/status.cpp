#include "monitor/status.h"

#include "cli/commands.h"
#include "cli/output.h"
#include "corrections/record.h"
#include "daily/breaks.h"
#include "monitor/alerts.h"

namespace clearday::cli {
namespace {

using enum ListColumn::Type;
using clearday::to_string;
using std::to_string;

void add_reconciliation(Record& record, Book& book, const DayStatus& status,
                        const std::map<std::string, MoneySum>& at_risk) {
  List& files = record.list("files", {{"source"}, {"state"}, {"due"}, {"rows", count}});
  for (const DayStatus::SourceFile& file : status.files)
    files.add({file.source, name_among(file.arrival, arrival_names),
               file.arrival == Arrival::not_expected ? "" : to_string(file.due), to_string(file.rows)});
  List& legs =
      record.list("legs", {{"leg"}, {"matched", count}, {"broken", count}, {"open", count}, {"in_transit", count}});
  for (const DayStatus::LegStatus& leg : status.legs)
    legs.add({leg.name, to_string(leg.matched), to_string(leg.broken), to_string(leg.open), to_string(leg.in_transit)});
  List& trend = record.list("trend", {{"day"}, {"matched", count}, {"broken", count}});
  for (const auto& [day, matches] : status.trend)
    trend.add({to_string(day), to_string(matches.matched), to_string(matches.broken)});
  List& risks = record.list("at_risk", {{"currency"}, {"amount", amount}, {"breaks", count}});
  for (const auto& [code, sum] : at_risk) {
    const int scale = book.currency(code).value_or(Currency{}).scale;
    risks.add({code, to_string(normalized(sum.amount) + Decimal{0, scale}), to_string(sum.rows)});
  }
}

void add_swap_and_zones(Record& record, const DayStatus& status) {
  List& swap = record.list("swap", {{"state"}, {"shards", count}, {"shards_priced", count}});
  if (status.swap)
    swap.add({name_among(status.swap->state, NightProgress::state_names), to_string(status.swap->shards),
              to_string(status.swap->shards_priced)});
  if (!status.swap && status.charges_swap) swap.add({"not_run", "0", "0"});
  List& zones = record.list(
      "zones", {{"timezone"}, {"cutoff"}, {"start"}, {"end"}, {"accounts", count}, {"issued", count}, {"state"}});
  for (const DayStatus::ZoneDay& zone : status.zones)
    zones.add({zone.days.zone.name(), zone.days.cutoff_text(), to_string(zone.bounds.start), to_string(zone.bounds.end),
               to_string(zone.accounts), to_string(zone.issued), zone.state});
}

Status run(const Invocation& given) {
  Book book = given.open_book(Access::read);
  const Transaction snapshot = book.snapshot();
  const DayStatus status = status_of_day(book, given.has("--day") ? given.date("--day") : day_to_close(book));
  const std::map<std::string, MoneySum> at_risk = money_in_open_breaks(book.database());
  std::uint64_t open_breaks = 0;
  for (const auto& [currency, sum] : at_risk) open_breaks += static_cast<std::uint64_t>(sum.rows);

  Record record(given.json());
  record.add("day", to_string(status.day))
      .add("now", to_string(book.now()))
      .add("state", status.waiting_for.empty() ? "closed" : "open");
  record.add("open_breaks", open_breaks)
      .add("approvals", corrections_in(book.database(), CorrectionState::proposed).size());
  List& waits = record.list("waiting_for", {{"what"}, {"subject"}, {"until"}});
  for (const DayStatus::Wait& wait : status.waiting_for)
    waits.add({wait.what, wait.subject, wait.until ? to_string(*wait.until) : ""});
  add_reconciliation(record, book, status, at_risk);
  add_swap_and_zones(record, status);
  List& alerts = record.list("alerts", {{"type"}, {"subject"}, {"message"}});
  for (const Alert& alert : current_alerts(book)) alerts.add({alert.type, alert.subject, alert.message});
  record.finish();
  return status_for(!status.waiting_for.empty());
}

}  // namespace

Command status_command() {
  return {"status", "Say whether a day is closed, what it waits for, and what needs attention", "--day 2026-03-08",
          Options{{"--day", "DATE", "The day (default: yesterday, or the last day of a book that has been idle)"}} +
              book_options(),
          run};
}

}  // namespace clearday::cli
