#include <fmt/chrono.h>

#include "pdf/flow.h"
#include "statements/document.h"

namespace clearday {
namespace {

using namespace pdf;
using enum Align;

/// Some 500 pages.
constexpr std::int64_t most_lines = 15'000;

std::string spelled(Date date, std::string_view pattern) {
  const std::chrono::sys_days day{std::chrono::days(date.days_since_1970)};
  return fmt::format(fmt::runtime(fmt::format("{{:{}}}", pattern)), day);
}

std::string spelled(const Period& period) {
  if (period.unit == PeriodUnit::month) return spelled(period.first, "%B %Y");
  return fmt::format("{} {} {}", spelled(period.first, "%A"), period.first.civil().day, spelled(period.first, "%B %Y"));
}

std::string offset_of(Zone zone, Instant at) {
  const std::string text = zone.local_text(at);
  return "UTC" + text.substr(text.size() - 6);
}

std::string with_offset(Zone zone, Instant at) {
  const std::string clock = wall_clock(zone, at);
  return fmt::format("{} ({})", clock.ends_with(":00") ? clock.substr(0, 16) : clock, offset_of(zone, at));
}

/// Keeps text that runs from right to left from carrying its neighbours along.
std::string isolated(std::string_view text) {
  constexpr std::array<char, 3> first_strong_isolate = {'\xe2', '\x81', '\xa8'};
  constexpr std::array<char, 3> pop_isolate = {'\xe2', '\x81', '\xa9'};
  return is_ascii(text)
             ? std::string(text)
             : fmt::format("{}{}{}", std::string_view(first_strong_isolate), text, std::string_view(pop_isolate));
}

class SectionWriter {
 public:
  SectionWriter(Documents& source, const Section& section, Flow& flow)
      : source_(source),
        section_(section),
        statement_(section.statement),
        currency_(section.account->currency),
        flow_(flow) {}

  void write() {
    const Terms& terms = section_.terms();
    flow_.gap(20);
    flow_.keep_room(200);
    flow_.paragraph(terms.name.empty() ? section_.account->id : terms.name, {14, ink, true});
    flow_.paragraph(fmt::format("{}  ·  revision {}, issued {}", account_line(), statement_.revision,
                                wall_clock(terms.days.zone, source_.issued_at(section_)).substr(0, 16)),
                    {9, grey});
    flow_.paragraph(
        fmt::format("From {} up to {}, {} time", with_offset(source_.opening_zone(section_), statement_.bounds.start),
                    with_offset(terms.days.zone, statement_.bounds.end), terms.days.zone.name()),
        {9, grey});
    flow_.gap(10);
    flow_.figures({{"Opening balance", money(statement_.opening)},
                   {"Credits", money(statement_.turnover.credits)},
                   {"Debits", money(statement_.turnover.debits)},
                   {"Closing balance, " + currency_.code, money(statement_.closing)}});
    if (section_.previous) write_difference(*section_.previous);
    if (statement_.turnover.count == 0) {
      flow_.gap(12);
      flow_.paragraph("There were no entries in this period.", {9, grey});
      return;
    }
    write_kinds();
    if (source_.has_lines) write_lines();
  }

 private:
  std::string money(Money amount) const { return readable(currency_, amount); }
  std::string unless_zero(Money amount) const { return amount == Money{} ? "" : money(amount); }
  std::string account_line() const {
    return fmt::format("Account {}  ·  {}", isolated(section_.account->id), currency_.code);
  }

  void heading(std::string text) {
    flow_.end_table();
    flow_.gap(16);
    flow_.keep_room(90);
    flow_.paragraph(std::move(text), {10, accent, true});
    flow_.beside(account_line(), {8, grey});
    flow_.gap(2);
  }

  void write_difference(const Statement& previous) {
    const auto added = static_cast<std::uint64_t>(statement_.turnover.count - previous.turnover.count);
    std::string text =
        fmt::format("This replaces revision {}, which closed at {}.", previous.revision, money(previous.closing));
    if (previous.opening != statement_.opening)
      text += fmt::format(" An entry for an earlier period has changed the opening balance from {}.",
                          money(previous.opening));
    if (added > 0) text += fmt::format(" It has {}, marked below.", counted(added, "new line"));
    flow_.gap(8);
    flow_.notice(text);
  }

  void write_kinds() {
    heading("Totals by kind");
    flow_.table(
        {{"Kind", 199}, {"Lines", 60, right}, {"Credits", 80, right}, {"Debits", 80, right}, {"Net", 80, right}},
        account_line() + ", continued");
    const auto add = [&](const std::string& name, const Turnover& turnover, bool bold) {
      flow_.row({{name},
                 {grouped(static_cast<std::uint64_t>(turnover.count))},
                 {unless_zero(turnover.credits)},
                 {unless_zero(turnover.debits)},
                 {money(turnover.net())}},
                bold);
    };
    const KindTotals kinds = KindTotals::decoded(statement_.kinds);
    for (const auto& [kind, turnover] : kinds.items()) add(kind, turnover, false);
    add("Total", statement_.turnover, true);
  }

  void write_lines() {
    heading("Entries");
    if (statement_.turnover.count > most_lines) {
      flow_.paragraph("There are too many to print. The CSV and JSON forms of this statement list them all.",
                      {9, grey});
      return;
    }
    flow_.table(
        {{"Local time", 92}, {"Details", 185}, {"Credit", 70, right}, {"Debit", 70, right}, {"Balance", 82, right}},
        account_line() + ", continued");
    flow_.row({{}, {"Opening balance"}, {}, {}, {money(statement_.opening)}}, true);
    source_.for_each_line(section_, [&](const StatementLine& line) {
      const StoredEntry& entry = line.entry;
      Cell time{wall_clock(line.zone, entry.booked)};
      // An hour may come twice.
      if (line.zone.offset_at(entry.booked) != line.zone.offset_at(entry.booked - 3 * hour) ||
          line.zone.offset_at(entry.booked) != line.zone.offset_at(entry.booked + 3 * hour))
        time.notes.push_back(offset_of(line.zone, entry.booked));
      if (line.is_new) time.notes.emplace_back("New in this revision");
      std::string particulars = entry.description.empty() ? "" : isolated(entry.kind) + "  ·  ";
      particulars += isolated(entry.id);
      if (!entry.reference.empty()) particulars += "  ·  ref. " + isolated(entry.reference);
      Cell details{entry.description.empty() ? entry.kind : entry.description, {particulars}};
      if (entry.time != entry.booked)
        details.notes.push_back(fmt::format("Originally dated {}", wall_clock(line.zone, entry.time)));
      const Turnover side = Turnover::of(line.amount);
      flow_.row({time, details, {unless_zero(side.credits)}, {unless_zero(side.debits)}, {money(line.balance)}}, false,
                line.is_new);
      for (const LineItem& item : line.items) {
        if (++items_printed_ > most_lines) return;
        const Turnover part = Turnover::of(item.amount);
        flow_.row({{},
                   {"", {isolated(item.id) + "  ·  " + item.description}},
                   {"", {unless_zero(part.credits)}},
                   {"", {unless_zero(part.debits)}}});
      }
    });
    flow_.row({{},
               {"Closing balance"},
               {money(statement_.turnover.credits)},
               {money(statement_.turnover.debits)},
               {money(statement_.closing)}},
              true);
    if (items_printed_ > most_lines)
      flow_.row({{}, {"", {"The CSV and JSON forms list the items that there was no room for."}}});
    flow_.end_table();
  }

  Documents& source_;
  const Section& section_;
  const Statement& statement_;
  const Currency& currency_;
  Flow& flow_;
  std::int64_t items_printed_ = 0;
};

}  // namespace

void render_pdf(Documents& source, const Document& document, const Sink& write) {
  const std::string title = document.period.unit == PeriodUnit::month ? "Monthly statement" : "Daily statement";
  Flow flow;
  flow.paragraph(title, {22, accent, true});
  flow.beside(source.issuer(document.sections.front()), {11, ink, true});
  flow.paragraph(spelled(document.period), {12, ink});

  if (document.sections.size() > 1) {
    flow.gap(20);
    flow.paragraph(document.holder, {14, ink, true});
    flow.table({{"Account", 259}, {"Currency", 60}, {"Opening", 90, right}, {"Closing", 90, right}},
               "Accounts, continued");
    for (const Section& section : document.sections) {
      const Currency& currency = section.account->currency;
      flow.row({{section.account->id},
                {currency.code},
                {readable(currency, section.statement.opening)},
                {readable(currency, section.statement.closing)}});
    }
    flow.end_table();
  }
  Instant issued;
  for (const Section& section : document.sections) {
    SectionWriter(source, section, flow).write();
    issued = std::max(issued, source.issued_at(section));
  }
  const std::string name =
      fmt::format("{}  ·  {}  ·  {}", title, document.period.name(), isolated(excerpt(document.holder)));
  module().write(std::move(flow).finish(name), name, issued, write);
}

}  // namespace clearday
