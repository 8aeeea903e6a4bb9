// The views whose rows are copied out of the book for the query.
#include <ranges>

#include "daily/item_file.h"
#include "daily/listing.h"
#include "daily/refunds.h"
#include "files/listing.h"
#include "query/views.h"
#include "statements/stored.h"
#include "swap/settle.h"

namespace clearday {
namespace {

using enum ListColumn::Type;

using DayLister = std::function<void(ViewSource&, const std::vector<Date>&, const TextRowSink&)>;
using DaysOf = std::function<std::vector<Date>(ViewSource&)>;

View copied(std::string_view name, const std::vector<ListColumn>& columns, DaysOf days_of, DayLister list) {
  return {name, "", [columns](ViewSource&) { return columns; },
          [days_of = std::move(days_of)](ViewSource& source) {
            return days_of(source) | std::views::transform([](Date day) { return Slice(day, ""); }) |
                   std::ranges::to<Slices>();
          },
          [columns, list = std::move(list)](ViewSource& source, const Slices& slices) {
            return source.table_of(columns, [&](const TextRowSink& add) {
              list(source, slices | std::views::keys | std::ranges::to<std::vector>(), add);
            });
          }};
}

DaysOf days_of_table(std::string_view table) {
  return [table](ViewSource& source) { return days_in(source.book.database(), table, before_all_days); };
}

void list_files(ViewSource& source, const std::vector<Date>& /*days*/, const TextRowSink& add) {
  for (const StoredFile& file : source.files.all()) add(file_row(file));
}

void list_items(ViewSource& source, const std::vector<Date>& days, const TextRowSink& add) {
  for (const Date day : days) {
    if (const std::string& file = source.state.days.at(day).file; !file.empty())
      for_each_item(source.book.files().path(file), [&](const Item& item) { add(item_row(item)); });
  }
}

void list_breaks(ViewSource& source, const std::vector<Date>& days, const TextRowSink& add) {
  const Date today = Date::in_utc(source.book.now());
  for (const Date day : days)
    for_each_break(source.book.database(), "day = $1", {day}, [&](const Break& one) { add(break_row(one, today)); });
}

void list_entries(ViewSource& source, const std::vector<Date>& days, const TextRowSink& add) {
  Database& database = source.book.database();
  const Accounts accounts(source.book);
  const AccountSet all = AccountSet::all_of(accounts);
  DayFinder finder(accounts);
  // An entry is on several days where its accounts' days differ.
  std::vector<bool> is_wanted(static_cast<std::size_t>(last_entry(database)) + 1);
  for (const Date day : days)
    for_each_posting(database, all, day, [&](AccountNumber, std::string_view, const Posting& posting) {
      is_wanted.at(static_cast<std::size_t>(posting.entry)) = true;
    });
  const auto list = [&](const StoredEntry& entry) {
    for (const EntryLeg& leg : entry.legs) {
      const Account& account = accounts[leg.account];
      add({to_string(finder.day_of(leg.account, entry.booked)), entry.id, std::to_string(entry.seq), entry.kind,
           to_string(entry.time), to_string(entry.booked), account.id, account.currency.code,
           account.currency.format(leg.amount), entry.reference, entry.description});
    }
  };
  for (auto first = std::ranges::find(is_wanted, true); first != is_wanted.end();) {
    const auto end = std::find(first, is_wanted.end(), false);
    for_each_entry(database, first - is_wanted.begin(), end - is_wanted.begin() - 1, list);
    first = std::find(end, is_wanted.end(), true);
  }
}

void list_statements(ViewSource& source, const std::vector<Date>& days, const TextRowSink& add) {
  const Accounts accounts(source.book);
  const AccountSet all = AccountSet::all_of(accounts);
  for (const auto& [day, unit] : std::views::cartesian_product(days, std::array{PeriodUnit::day, PeriodUnit::month})) {
    const Period period = Period::holding(unit, day);
    for (const Statement& one :
         period.first == day ? latest_statements(source.book.database(), all, period) : std::vector<Statement>()) {
      const Currency& currency = accounts[one.account].currency;
      add({to_string(day), std::string(name_among(unit, period_unit_names)), accounts[one.account].id, currency.code,
           to_string(one.bounds.start), to_string(one.bounds.end), currency.format(one.opening),
           currency.format(one.turnover.credits), currency.format(one.turnover.debits),
           std::to_string(one.turnover.count), currency.format(one.closing), std::to_string(one.revision)});
    }
  }
}

void list_swap_lines(ViewSource& source, const std::vector<Date>& days, const TextRowSink& add) {
  const Accounts accounts(source.book);
  for (const Date night : days) {
    const std::optional<NightSettlement> settlement = current_settlement(source.book.database(), night);
    if (!settlement || !settlement->run) continue;
    for_each_line(source.book, *settlement->run, LineFile::Detail::all, [&](const Line& line) {
      const Currency& currency = accounts[line.account].currency;
      add({to_string(night), std::string(line.id), accounts[line.account].id, std::string(line.symbol),
           to_string(line.lots), to_string(line.cutoff), std::to_string(line.price.days), currency.code,
           currency.format(line.price.amount), currency.format(line.posted), currency.format(line.accrued)});
    });
  }
}

}  // namespace

std::vector<View> book_views() {
  const auto days_of_files = [](ViewSource& source) {
    return source.files.all() | std::views::transform(&StoredFile::day) | std::ranges::to<std::vector>();
  };
  const auto days_of_items = [](ViewSource& source) {
    return source.state.days | std::views::keys | std::ranges::to<std::vector>();
  };
  return {copied("files", file_columns(), days_of_files, list_files),
          copied("items", item_columns(), days_of_items, list_items),
          copied("breaks", break_columns(), days_of_table("breaks"), list_breaks),
          copied("entries",
                 {{"day"},
                  {"id"},
                  {"number", count},
                  {"kind"},
                  {"time"},
                  {"booked"},
                  {"account"},
                  {"currency"},
                  {"amount", amount},
                  {"reference"},
                  {"description"}},
                 days_of_table("rollups"), list_entries),
          copied("statements",
                 {{"day"},
                  {"unit"},
                  {"account"},
                  {"currency"},
                  {"starts"},
                  {"ends"},
                  {"opening", amount},
                  {"credits", amount},
                  {"debits", amount},
                  {"count", count},
                  {"closing", amount},
                  {"revision", count}},
                 days_of_table("statement_periods"), list_statements),
          copied("swap_lines",
                 {{"day"},
                  {"position"},
                  {"account"},
                  {"symbol"},
                  {"lots", amount},
                  {"cutoff"},
                  {"days", count},
                  {"currency"},
                  {"amount", amount},
                  {"posted", amount},
                  {"accrued", amount}},
                 days_of_table("swap_settlements"), list_swap_lines)};
}

}  // namespace clearday
