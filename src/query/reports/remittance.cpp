// What the breaks leave to remit or recover. Above zero is money that the platform holds and should not.
#include "daily/breaks.h"
#include "query/reports.h"

namespace clearday {
namespace {

struct Settlements {
  Decimal brought_forward;
  Decimal arising;
  Decimal corrected;
  Decimal remitted;
  Decimal recovered;
};

void run(const ReportRequest& request, const TextRowSink& add) {
  using enum BreakState;
  Database& database = request.book.database();
  std::map<std::pair<std::string, std::string>, Settlements> lines;
  for (const RunLeg& leg : request.state.run.legs) {
    if (!request.wants(leg.name)) continue;
    for_each_break(database,
                   {.states = {open, explained, matched, refunded, written_off},
                    .last_day = request.days.end - 1,
                    .leg = leg.name},
                   [&](const Break& one) {
                     const bool is_earlier = !request.holds(one.item.day());
                     for (const auto& [currency, amount] : one.remaining()) {
                       Settlements& line = lines[{leg.name, currency}];
                       const Decimal moved = currency == one.moved_currency && !is_earlier ? one.moved : Decimal{};
                       (is_earlier ? line.brought_forward : line.arising) += leg.surplus(amount + moved);
                       line.corrected += -leg.surplus(moved);
                     }
                   });
  }
  database.query("SELECT leg, currency, day, amount FROM remittances WHERE day < $1", {request.days.end},
                 [&](const ResultRow& row) {
                   if (!request.wants(row.text(0))) return;
                   Settlements& line = lines[{row.string(0), row.string(1)}];
                   const Decimal amount = stored_amount(row.text(3));
                   Decimal& of_the_month = amount.units > 0 ? line.remitted : line.recovered;
                   (request.holds(row.date(2)) ? of_the_month : line.brought_forward) += -amount;
                 });
  for (const auto& [of, line] : lines) {
    const Decimal left = line.brought_forward + line.arising + line.corrected + line.remitted + line.recovered;
    const auto text = [&](const Decimal& amount) { return to_string(Decimal{0, left.scale} + amount); };
    add({of.first, of.second, text(line.brought_forward), text(line.arising), text(line.corrected), text(line.remitted),
         text(line.recovered), text(left), text(std::max(left, Decimal{})), text(std::max(-left, Decimal{}))});
  }
}

}  // namespace

Report remittance_report() {
  using enum ListColumn::Type;
  return {"remittance",
          "What is to be remitted or recovered, and what is carried forward",
          Report::Span::a_month,
          {{"leg"},
           {"currency"},
           {"brought_forward", amount},
           {"arising", amount},
           {"corrected", amount},
           {"remitted", amount},
           {"recovered", amount},
           {"carried_forward", amount},
           {"to_remit", amount},
           {"to_recover", amount}},
          run};
}

bool record_remittance(Book& book, const Remittance& remittance) {
  Change change = book.change("remittances record " + excerpt(remittance.id, 200));
  last_run(change.database()).leg(remittance.leg);
  const Currency currency = parsed_or_refuse(book.currency(remittance.currency), "the currency", remittance.currency);
  parsed_or_refuse(currency.exactly(remittance.amount), "the amount", to_string(abs(remittance.amount)));
  Journal journal(change, "remittances");
  const std::string amount = to_string(normalized(remittance.amount));
  const std::array<Value, 6> row = {remittance.id,       remittance.leg, remittance.month,
                                    remittance.currency, amount,         remittance.reference};
  const Appended outcome = journal.append_once(row).front();
  if (!outcome.conflict.empty())
    throw Error(Code::conflict, "remittance {} was recorded with another {}; use a new id", excerpt(remittance.id),
                outcome.conflict == "day" ? "month" : outcome.conflict);
  journal.finish();
  change.commit();
  return outcome.is_new;
}

}  // namespace clearday
