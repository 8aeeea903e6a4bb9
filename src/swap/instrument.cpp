#include "swap/instrument.h"

#include <ranges>

namespace clearday {

Parsed<WeekdayTable> parse_weekday_table(std::string_view text) {
  const std::unexpected<std::string> malformed("is not seven whole numbers from Monday on, like 1 1 3 1 1 0 0");
  std::string spaced(text);
  std::ranges::replace_if(spaced, [](char c) { return c == ',' || c == ';' || c == '/'; }, ' ');
  WeekdayTable table{};
  std::size_t count = 0;
  for (const auto word : std::views::split(spaced, ' ')) {
    if (word.empty()) continue;
    const Parsed<std::int64_t> days = parse_integer(std::string_view(word), 0, 31);
    if (!days || count == table.size()) return malformed;
    table[count++] = static_cast<int>(*days);
  }
  if (count < table.size()) return malformed;
  return table;
}

Parsed<WeekdayTable> parse_triple_day(std::string_view text) {
  constexpr std::array<std::string_view, 6> names = {"monday", "tuesday", "wednesday", "thursday", "friday", "none"};
  return parse_choice(text, names).transform([&](std::size_t day) {
    if (names[day] == "none") return WeekdayTable{1, 1, 1, 1, 1, 1, 1};
    WeekdayTable table{1, 1, 1, 1, 1, 0, 0};
    table[day] = 3;
    return table;
  });
}

Decimal stored_decimal(std::string_view text) {
  return parsed_or_refuse(parse_decimal(text), "the stored number", text, Code::storage);
}

std::optional<Decimal> decimal_in(const ResultRow& row, std::size_t column) {
  return row.is_null(column) ? std::nullopt : std::optional(stored_decimal(row.text(column)));
}

Instrument Instrument::from_row(const ResultRow& row) {
  const auto table = [&](std::size_t column) -> std::optional<WeekdayTable> {
    if (row.is_null(column)) return std::nullopt;
    return parsed_or_refuse(parse_weekday_table(row.text(column)), "the stored days", row.text(column), Code::storage);
  };
  return {.symbol = row.string(0),
          .effective = row.date(1),
          .mode = parsed_or_refuse(parse_enum<SwapMode>(row.text(2), swap_mode_names), "the stored mode", row.text(2),
                                   Code::storage),
          .base = row.string(3),
          .quote = row.string(4),
          .margin_currency = row.string(5),
          .contract_size = stored_decimal(row.text(6)),
          .point = decimal_in(row, 7).value_or({}),
          .pip = decimal_in(row, 8).value_or({}),
          .days_in_year = row.integer(9),
          .weekdays = table(10),
          .spot_days = static_cast<int>(row.integer(11)),
          .skips_usd_holiday = row.integer(12) != 0,
          .fee_weekdays = table(13),
          .markup = stored_decimal(row.text(14)),
          .admin_fee = stored_decimal(row.text(15)),
          .cutoff = {Zone::named(row.text(16)), {row.integer(17)}},
          .calendar = row.string(18),
          .charges_holidays_before = row.text(19) == holiday_rule_names[1],
          .rounds_in_stages = row.text(20) == rounding_names[1],
          .accrues = row.text(21) == posting_names[1]};
}

}  // namespace clearday
