#include "daily/listing.h"

#include <ranges>

namespace clearday {
namespace {

using enum ListColumn::Type;

/// One side of an item. A split's first row speaks for the others, but for the sums.
std::optional<ItemRow> summed(std::span<const ItemRow> rows) {
  if (rows.empty()) return std::nullopt;
  ItemRow sum = rows.front();
  for (const ItemRow& row : rows.subspan(1)) {
    sum.rows += row.rows;
    sum.amount += row.amount;
    sum.fee = sum.fee && row.fee ? std::optional(*sum.fee + *row.fee) : std::nullopt;
  }
  return sum;
}

/// Empty where it is in several currencies.
std::string text_of(const std::map<std::string, Decimal>& difference) {
  return difference.size() == 1 ? to_string(difference.begin()->second) : "";
}

}  // namespace

const std::vector<ListColumn>& item_columns() {
  static const std::vector<ListColumn> columns = [] {
    std::vector<ListColumn> all = {{"leg"},         {"kind"}, {"key"},      {"type"},
                                   {"differences"}, {"day"},  {"currency"}, {"difference", amount}};
    const std::vector<ListColumn> of_a_side = {{"file", count}, {"line", count},    {"day"},
                                               {"currency"},    {"amount", amount}, {"status"},
                                               {"time"},        {"fee", amount},    {"rows", count}};
    for (const ListColumn& column : of_a_side) {
      for (const std::string_view side : side_names)
        all.emplace_back(fmt::format("{}_{}", side, column.name), column.type);
    }
    return all;
  }();
  return columns;
}

TextRow item_row(const Item& item) {
  TextRow cells = {item.leg,
                   std::string(item.kind()),
                   item.key,
                   std::string(name_among(item.type, kind_names)),
                   item.differences_text(),
                   to_string(item.day()),
                   item.rows.front().currency,
                   text_of(item.difference())};
  const Sides<std::optional<ItemRow>> sides = {summed(item.rows_of_side(platform)),
                                               summed(item.rows_of_side(counterparty))};
  const auto both = [&](auto cell_of, std::string_view otherwise = "") {
    for (const std::optional<ItemRow>& row : sides) cells.push_back(row ? cell_of(*row) : std::string(otherwise));
  };
  both([](const ItemRow& row) { return std::to_string(row.file); });
  both([](const ItemRow& row) { return std::to_string(row.line); });
  both([](const ItemRow& row) { return to_string(row.day); });
  both([](const ItemRow& row) { return row.currency; });
  both([](const ItemRow& row) { return to_string(row.amount); });
  both([](const ItemRow& row) { return row.status; });
  both([](const ItemRow& row) { return row.time == no_time ? "" : to_string(row.time); });
  both([](const ItemRow& row) { return row.fee ? to_string(*row.fee) : ""; });
  both([](const ItemRow& row) { return std::to_string(row.rows); }, "0");
  return cells;
}

const std::vector<ListColumn>& break_columns() {
  static const std::vector<ListColumn> columns = [] {
    std::vector<ListColumn> all = item_columns();
    all.append_range(std::vector<ListColumn>{
        {"id", count}, {"state"}, {"age_days", count}, {"assignee"}, {"flagged"}, {"remaining", amount}});
    return all;
  }();
  return columns;
}

TextRow break_row(const Break& one, Date today) {
  TextRow cells = item_row(one.item);
  cells[1] = one.kind();
  cells.append_range(TextRow{std::to_string(one.id), std::string(one.state_name()), std::to_string(one.age_on(today)),
                             one.assignee, one.is_flagged ? "yes" : "no", text_of(one.remaining())});
  return cells;
}

}  // namespace clearday
