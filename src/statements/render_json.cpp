#include "core/json.h"
#include "statements/document.h"

namespace clearday {
namespace {

Json turnover_json(const Turnover& turnover, const Currency& currency) {
  return {{"credits", currency.format(turnover.credits)},
          {"debits", currency.format(turnover.debits)},
          {"count", turnover.count}};
}

Json figures_json(const Statement& statement, const Currency& currency) {
  Json json = {{"revision", statement.revision}, {"opening", currency.format(statement.opening)}};
  json.update(turnover_json(statement.turnover, currency));
  json["closing"] = currency.format(statement.closing);
  json["kinds"] = Json::object();
  const KindTotals kinds = KindTotals::decoded(statement.kinds);
  for (const auto& [kind, turnover] : kinds.items()) json["kinds"][kind] = turnover_json(turnover, currency);
  return json;
}

/// Writes the object up to a last member, an array that the caller streams.
void open_array(Json object, std::string_view name, const Sink& write) {
  object[name] = Json::array();
  const std::string text = to_text(object);
  write(std::string_view(text).substr(0, text.size() - 2));
}

}  // namespace

void render_json(Documents& source, const Document& document, const Sink& write) {
  open_array({{"holder", document.holder}, {"period", document.period.name()}}, "accounts", write);
  for (const Section& section : document.sections) {
    const Currency& currency = section.account->currency;
    const Statement& statement = section.statement;
    Json head = {{"account", section.account->id},
                 {"name", section.terms().name},
                 {"currency", currency.code},
                 {"timezone", section.terms().days.zone.name()},
                 {"start", to_string(statement.bounds.start)},
                 {"end", to_string(statement.bounds.end)},
                 {"issued", to_string(source.issued_at(section))}};
    head.update(figures_json(statement, currency));
    head["previous"] = section.previous ? figures_json(*section.previous, currency) : Json();
    write(&section == document.sections.data() ? "\n" : ",\n");
    open_array(std::move(head), "lines", write);
    std::string_view separator = "\n";
    source.for_each_line(section, [&](const StatementLine& line) {
      write(std::exchange(separator, ",\n"));
      Json json = {{"id", line.entry.id},
                   {"time", to_string(line.entry.time)},
                   {"booked", to_string(line.entry.booked)},
                   {"local_time", line.zone.local_text(line.entry.booked)},
                   {"kind", line.entry.kind},
                   {"reference", line.entry.reference},
                   {"description", line.entry.description},
                   {"amount", currency.format(line.amount)},
                   {"balance", currency.format(line.balance)},
                   {"new", line.is_new}};
      for (const LineItem& item : line.items)
        json["items"].push_back(
            {{"id", item.id}, {"description", item.description}, {"amount", currency.format(item.amount)}});
      write(to_text(json));
    });
    write("]}");
  }
  write("\n]}\n");
}

}  // namespace clearday
