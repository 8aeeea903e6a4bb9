// For a terminal.
#include "statements/document.h"

namespace clearday {

void render_text(Documents& source, const Document& document, const Sink& write) {
  for (const Section& section : document.sections) {
    const Statement& statement = section.statement;
    const Currency& currency = section.account->currency;
    const Zone zone = section.terms().days.zone;
    const auto add = [&](std::string_view time, std::string_view what, std::optional<Money> amount,
                         std::optional<Money> balance) {
      const auto shown = [&](std::optional<Money> money) { return money ? readable(currency, *money) : ""; };
      const std::string line = fmt::format("{:19}  {:44} {:>15} {:>15}", time, what, shown(amount), shown(balance));
      write(line.substr(0, line.find_last_not_of(' ') + 1) + '\n');
    };

    const std::string& name = section.terms().name;
    write(fmt::format("{}{}{}, {}, {}, in {}\n", &section == document.sections.data() ? "" : "\n",
                      excerpt(section.account->id), name.empty() ? "" : " (" + excerpt(name) + ")", currency.code,
                      document.period.name(), zone.name()));
    if (section.previous) {
      write(fmt::format("Revision {}. The one before opened at {} and closed at {}. New lines have a *.\n",
                        statement.revision, readable(currency, section.previous->opening),
                        readable(currency, section.previous->closing)));
    }
    add(wall_clock(source.opening_zone(section), statement.bounds.start), "Opening balance", {}, statement.opening);
    source.for_each_line(section, [&](const StatementLine& line) {
      const StoredEntry& entry = line.entry;
      add(wall_clock(line.zone, entry.booked),
          fmt::format("{}{}", line.is_new ? "* " : "",
                      excerpt(fmt::format("{} {} {}", entry.kind, entry.id, entry.description), 39)),
          line.amount, line.balance);
      for (const LineItem& item : line.items)
        add("", "  " + excerpt(item.id + ' ' + item.description, 39), item.amount, {});
      if (entry.time != entry.booked) add("", "  dated " + wall_clock(line.zone, entry.time), {}, {});
    });
    add(wall_clock(zone, statement.bounds.end), "Closing balance", {}, statement.closing);
    const KindTotals kinds = KindTotals::decoded(statement.kinds);
    for (const auto& [kind, turnover] : kinds.items())
      add("", fmt::format("{}: {}", excerpt(kind, 28), counted(static_cast<std::uint64_t>(turnover.count), "line")),
          turnover.net(), {});
  }
}

}  // namespace clearday
