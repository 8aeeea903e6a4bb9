// Instruments, account groups and calendars.
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>

#include "swap/market_import.h"

namespace clearday {
namespace {

constexpr std::string_view no_group = "none";

template <const auto& Names>
Parsed<std::string_view> parse_word(std::string_view text) {
  return parse_choice(text, Names).transform([](std::size_t index) { return Names[index]; });
}

template <std::int64_t Least, std::int64_t Most>
Parsed<std::int64_t> parse_count(std::string_view text) {
  return parse_integer(text, Least, Most);
}

std::optional<std::string> stored_table(const std::optional<WeekdayTable>& table) {
  return table ? std::optional(fmt::to_string(fmt::join(*table, " "))) : std::nullopt;
}

Parsed<std::string> parse_calendar_name(std::string_view text) {
  std::string name = upper_case(narrowed(text));
  if (!name.empty() && name.size() <= 64 &&
      std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_'; }))
    return name;
  return std::unexpected("is not a calendar's name; give a currency's code, or letters and digits such as LSE");
}

Parsed<std::int64_t> parse_weekend(std::string_view text) {
  constexpr std::array<std::string_view, 7> names = {"monday", "tuesday",  "wednesday", "thursday",
                                                     "friday", "saturday", "sunday"};
  if (equal_ignoring_case(text, "none")) return 0;
  std::string spaced(text);
  std::ranges::replace_if(spaced, [](char c) { return !is_letter(c); }, ' ');
  std::int64_t bits = 0;
  for (const auto word : std::views::split(spaced, ' ')) {
    const Parsed<std::size_t> day = parse_choice(std::string_view(word), names);
    if (day) bits |= std::int64_t{1} << *day;
    if (!word.empty() && !day) bits = 0x7f;
  }
  if (bits == 0 || bits == 0x7f) return std::unexpected("is not some weekdays, like friday saturday, or none");
  return bits;
}

class InstrumentReader {
 public:
  explicit InstrumentReader(MarketImport& import) : import_(import) {}

  void read(Row row, Rows& rows) {
    row_ = row;
    const auto [symbol_column, mode_column, quote_column, size_column] = import_.columns<4>();
    const std::string_view symbol = import_.id(row, symbol_column);
    const Date effective = import_.effective(row);
    const auto mode = import_.cells().take(
        row, mode_column, parse_enum<SwapMode>(import_.cells().raw(row, mode_column), swap_mode_names));
    using enum SwapMode;
    const bool is_funded = mode == funding_linear || mode == funding_inverse;

    const std::optional<std::int64_t> spot_days = cell("spot_days", parse_count<0, 3>);
    std::optional<WeekdayTable> weekdays = table("triple_day", "weekdays");
    if (weekdays && spot_days) reject("spot_days", "stands beside a weekday table; keep one of them");
    if (is_funded && !weekdays && !spot_days) weekdays = WeekdayTable{1, 1, 1, 1, 1, 1, 1};
    if (!weekdays && !spot_days)
      reject("triple_day", "gives no days to charge; fill in triple_day, weekdays or spot_days");
    if (weekdays && std::reduce(weekdays->begin(), weekdays->end()) != 7)
      import_.counts().notes.add("the weekdays of {} add up to {}, not 7", excerpt(symbol),
                                 std::reduce(weekdays->begin(), weekdays->end()));
    std::optional<WeekdayTable> fee_weekdays = table("fee_triple_day", "fee_weekdays");
    if (mode == tom_next && !fee_weekdays) fee_weekdays = WeekdayTable{1, 1, 1, 1, 3, 0, 0};

    const std::string base = upper_case(import_.text(row, import_.optional_column("base")));
    need(base.empty() && (spot_days || mode == base_money || mode == percent_base || mode == funding_inverse), "base");
    const std::optional<std::string> margin = cell("margin_currency", parse_currency_code);
    need(!margin && mode == margin_money, "margin_currency");
    const std::optional<std::int64_t> year = cell("days_in_year", parse_count<360, 366>);
    need(!year && mode >= percent_current && mode <= tom_next, "days_in_year");
    const std::string calendar = cell("calendar", parse_calendar_name).value_or("");
    const std::string_view holidays = cell("holidays", parse_word<holiday_rule_names>).value_or(holiday_rule_names[0]);
    need(calendar.empty() && holidays != holiday_rule_names[0], "calendar");
    const std::optional<Zone> zone = cell("timezone", Zone::find);
    const std::optional<Duration> cutoff = cell("cutoff", parse_time_of_day);
    need(zone.has_value() != cutoff.has_value(), zone ? "cutoff" : "timezone");

    rows.add({MarketImport::dated(symbol, effective),
              symbol,
              effective,
              name_among(mode, swap_mode_names),
              base,
              import_.currency_code(row, quote_column),
              margin.value_or(""),
              stored(import_.above_zero(row, size_column)),
              stored(step("point", mode == points || mode == tom_next)),
              stored(step("pip", mode == pips)),
              year.value_or(360),
              stored_table(weekdays),
              spot_days.value_or(0),
              cell("skips_usd_holiday", parse_yes_no).value_or(false),
              stored_table(fee_weekdays),
              charge("markup", mode == benchmark || mode == futures_drift),
              charge("admin_fee", mode == tom_next),
              zone.value_or(usual_.zone).name(),
              cutoff.value_or(usual_.time_of_day).ns,
              calendar,
              holidays,
              cell("rounding", parse_word<rounding_names>).value_or(rounding_names[0]),
              cell("posting", parse_word<posting_names>).value_or(posting_names[0])});
  }

 private:
  template <class Parse>
  auto cell(std::string_view name, Parse parse) -> std::optional<typename decltype(parse(""))::value_type> {
    return import_.maybe(row_, import_.optional_column(name), parse);
  }

  void reject(std::string_view name, std::string_view why) {
    import_.cells().reject(row_, import_.optional_column(name).value_or(import_.columns<1>()[0]), why);
  }

  void need(bool is_lacking, std::string_view name) {
    if (is_lacking) reject(name, fmt::format("leaves out the {} that the rest of the row needs; give it", name));
  }

  std::optional<WeekdayTable> table(std::string_view triple_day, std::string_view weekdays) {
    const std::optional<WeekdayTable> by_name = cell(triple_day, parse_triple_day);
    const std::optional<WeekdayTable> in_full = cell(weekdays, parse_weekday_table);
    if (by_name && in_full) reject(weekdays, fmt::format("stands beside a {}; keep one of them", triple_day));
    return by_name ? by_name : in_full;
  }

  std::optional<Decimal> step(std::string_view name, bool is_needed) {
    const std::optional<Decimal> size = import_.maybe_decimal(row_, import_.optional_column(name));
    need(is_needed && size <= Decimal{}, name);
    return size;
  }

  std::string charge(std::string_view name, bool applies) {
    const Decimal size = import_.not_negative(row_, name).value_or({});
    if (size.units != 0 && !applies)
      reject(name, "has no part in this mode; leave it empty, or give it in import groups");
    return stored(size);
  }

  MarketImport& import_;
  SwapCutoff usual_;
  Row row_{};
};

}  // namespace

ImportCounts import_instruments(Book& book, const ImportRequest& request) {
  MarketImport import(
      book, "instruments", request,
      {{"symbol", "mode", "quote", "contract_size"},
       {"effective", "base",      "margin_currency",   "point",          "pip",          "days_in_year", "triple_day",
        "weekdays",  "spot_days", "skips_usd_holiday", "fee_triple_day", "fee_weekdays", "markup",       "admin_fee",
        "timezone",  "cutoff",    "calendar",          "holidays",       "rounding",     "posting"},
       {"contract_size", "point", "pip", "markup", "admin_fee"}});
  InstrumentReader reader(import);
  return import.take_versions("instruments", "effective", {0, MarketImport::ever_after},
                              [&](Row row, Rows& rows) { reader.read(row, rows); });
}

ImportCounts import_groups(Book& book, const ImportRequest& request) {
  MarketImport import(
      book, "groups", request,
      {{"group"},
       {"effective", "symbol", "markup", "markup_percent", "swap_free", "grace_days", "admin_fee", "fee_currency"},
       {"markup", "markup_percent", "admin_fee"}});
  const std::optional<Column> symbol_column = import.optional_column("symbol");
  return import.take_versions("swap_groups", "effective", {0, MarketImport::ever_after}, [&](Row row, Rows& rows) {
    const auto [name_column] = import.columns<1>();
    const std::string_view name = import.id(row, name_column);
    if (name == no_group) import.cells().reject(row, name_column, "stands for no group; choose another name");
    const std::string_view symbol =
        symbol_column && !import.text(row, symbol_column).empty() ? import.symbol(row, *symbol_column) : "";
    const Date effective = import.effective(row);
    rows.add({MarketImport::dated(fmt::format("{} {} {}", name.size(), name, symbol), effective), effective, name,
              symbol, stored(import.not_negative(row, "markup")), stored(import.not_negative(row, "markup_percent")),
              import.maybe(row, import.optional_column("swap_free"), parse_yes_no),
              import.maybe(row, import.optional_column("grace_days"), parse_count<0, 3660>),
              stored(import.not_negative(row, "admin_fee")),
              import.maybe(row, import.optional_column("fee_currency"), parse_currency_code)});
  });
}

ImportCounts import_account_groups(Book& book, const ImportRequest& request) {
  MarketImport import(book, "account-groups", request, {{"account", "group"}, {"effective", "swap_free"}});
  const Accounts accounts(book);
  std::set<std::string, std::less<>> groups;
  book.database().query("SELECT name FROM swap_groups", {},
                        [&](const ResultRow& row) { groups.insert(row.string(0)); });
  const auto [account_column, group_column] = import.columns<2>();
  const std::optional<Column> swap_free = import.optional_column("swap_free");
  return import.take_versions("account_groups", "effective", {0, MarketImport::ever_after}, [&](Row row, Rows& rows) {
    const Account* account = import.account(row, account_column, accounts);
    std::string_view group = import.text(row, group_column);
    if (group == no_group) group = "";
    if (!group.empty() && !groups.contains(group))
      import.cells().reject(row, group_column, "is not a group; import it first");
    if (account == nullptr) return;
    const Date effective = import.effective(row);
    rows.add({MarketImport::dated(account->id, effective), effective, account->number, group,
              import.maybe(row, swap_free, parse_yes_no)});
  });
}

ImportCounts import_holidays(Book& book, const ImportRequest& request) {
  MarketImport import(book, "holidays", request, {{"calendar", "date"}, {"closed"}});
  const auto [calendar_column, date_column] = import.columns<2>();
  const std::optional<Column> closed = import.optional_column("closed");
  // A year's first holiday also makes the calendar know that year.
  return import.take_versions("holidays", "day", {366, 366}, [&](Row row, Rows& rows) {
    const std::string calendar =
        import.cells().take(row, calendar_column, parse_calendar_name(import.cells().text(row, calendar_column)));
    const Date day = import.cells().date(row, date_column);
    rows.add(
        {MarketImport::dated(calendar, day), day, calendar, import.maybe(row, closed, parse_yes_no).value_or(true)});
  });
}

ImportCounts import_calendars(Book& book, const ImportRequest& request) {
  MarketImport import(book, "calendars", request, {{"calendar", "from", "through"}, {"weekend"}});
  const auto [calendar_column, from, through] = import.columns<3>();
  const std::optional<Column> weekend = import.optional_column("weekend");
  return import.take_versions(
      "calendars", "first_day", {MarketImport::ever_after, MarketImport::ever_after}, [&](Row row, Rows& rows) {
        const std::string calendar =
            import.cells().take(row, calendar_column, parse_calendar_name(import.cells().text(row, calendar_column)));
        const Date first = import.cells().date(row, from);
        const Date last = import.cells().date(row, through);
        if (last < first) import.cells().reject(row, through, "is before from; correct one of them");
        rows.add({MarketImport::dated(MarketImport::dated(calendar, first), last), first, last, calendar,
                  import.maybe(row, weekend, parse_weekend)
                      .value_or(static_cast<std::int64_t>(HolidayCalendar().weekend.to_ulong()))});
      });
}

}  // namespace clearday
