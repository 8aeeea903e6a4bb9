// One table. The `row` column says what each row is.
#include "formats/csv_writer.h"
#include "statements/document.h"

namespace clearday {
namespace {

struct CsvRow {
  std::string_view row;
  std::string time;
  std::string_view id;
  std::string_view kind;
  std::string_view reference;
  std::string_view description;
  std::optional<Turnover> turnover;
  std::optional<Money> balance;
  std::string original_time;
  bool is_new = false;
};

void write_row(const Account& account, const Statement& statement, const CsvRow& row, const Sink& write) {
  const Currency& currency = account.currency;
  std::string text;
  append_csv_text(text, account.id);
  text += fmt::format(",{},{},{},{}", currency.code, statement.revision, row.row, row.time);
  for (const std::string_view cell : {row.id, row.kind, row.reference, row.description})
    append_csv_text(text += ',', cell);
  text += row.turnover ? fmt::format(",{},{},{},", currency.format(row.turnover->credits),
                                     currency.format(row.turnover->debits), row.turnover->count)
                       : ",,,,";
  if (row.balance) text += currency.format(*row.balance);
  write(text + fmt::format(",{},{}\n", row.original_time, row.is_new ? "yes" : ""));
}

}  // namespace

void render_csv(Documents& source, const Document& document, const Sink& write) {
  write(
      "account,currency,revision,row,time,id,kind,reference,description,credits,debits,count,balance,original_time,"
      "new\n");
  for (const Section& section : document.sections) {
    const Statement& statement = section.statement;
    const auto add = [&](const CsvRow& row) { write_row(*section.account, statement, row, write); };
    add({.row = "opening",
         .time = source.opening_zone(section).local_text(statement.bounds.start),
         .balance = statement.opening});
    source.for_each_line(section, [&](const StatementLine& line) {
      const StoredEntry& entry = line.entry;
      add({"line", line.zone.local_text(entry.booked), entry.id, entry.kind, entry.reference, entry.description,
           Turnover::of(line.amount), line.balance, entry.time == entry.booked ? "" : line.zone.local_text(entry.time),
           line.is_new});
      for (const LineItem& item : line.items)
        add({.row = "item",
             .id = item.id,
             .kind = entry.kind,
             .reference = entry.id,
             .description = item.description,
             .turnover = Turnover::of(item.amount)});
    });
    const KindTotals kinds = KindTotals::decoded(statement.kinds);
    for (const auto& [kind, turnover] : kinds.items()) add({.row = "kind", .kind = kind, .turnover = turnover});
    add({.row = "closing",
         .time = section.terms().days.zone.local_text(statement.bounds.end),
         .turnover = statement.turnover,
         .balance = statement.closing});
    if (const std::optional<Statement>& previous = section.previous) {
      write_row(*section.account, *previous, {.row = "previous_opening", .balance = previous->opening}, write);
      write_row(*section.account, *previous,
                {.row = "previous_closing", .turnover = previous->turnover, .balance = previous->closing}, write);
    }
  }
}

}  // namespace clearday
