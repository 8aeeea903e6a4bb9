#include "swap/lines.h"

#include <ranges>

namespace clearday {
namespace {

constexpr std::size_t lines_per_group = 16'384;

// The order of a file's columns. Amounts are minor units, and `account` and `position` are the book's numbers.
enum Field : std::uint8_t {
  account,
  cutoff,
  days,
  amount,
  posted,
  accrued,
  position,
  lots_units,
  lots_scale,
  id,
  symbol
};
constexpr std::array<std::string_view, 11> field_names = {
    "account", "cutoff", "days", "amount", "posted", "accrued", "position", "lots_units", "lots_scale", "id", "symbol"};

std::vector<ParquetColumn> first_columns(std::size_t count) {
  std::vector<ParquetColumn> columns;
  for (const std::string_view name : field_names | std::views::take(count))
    columns.push_back(
        {std::string(name), columns.size() >= id ? ParquetColumn::Type::text : ParquetColumn::Type::integer});
  return columns;
}

Line line_at(std::span<const ParquetColumn> columns, std::size_t row) {
  const auto number = [&](Field field) { return columns[field].integers[row]; };
  Line line{.account = number(account),
            .cutoff = {number(cutoff)},
            .price = {static_cast<int>(number(days)), {number(amount)}},
            .posted = {number(posted)},
            .accrued = {number(accrued)}};
  if (columns.size() <= position) return line;
  line.position = number(position);
  line.lots = {number(lots_units), static_cast<int>(number(lots_scale))};
  line.id = columns[id].text(row);
  line.symbol = columns[symbol].text(row);
  return line;
}

}  // namespace

std::string encode_lines(std::span<const Line> lines) {
  std::vector<ParquetColumn> columns = first_columns(field_names.size());
  std::string bytes;
  const auto writer = parquet_module().write_columns([&](std::string_view piece) { bytes += piece; });
  for (const std::span<const Line> group : lines | std::views::chunk(lines_per_group)) {
    for (ParquetColumn& column : columns) column.clear();
    for (const Line& line : group) {
      const std::array<std::int64_t, id> numbers = {line.account,
                                                    line.cutoff.ns,
                                                    line.price.days,
                                                    line.price.amount.minor_units,
                                                    line.posted.minor_units,
                                                    line.accrued.minor_units,
                                                    line.position,
                                                    static_cast<std::int64_t>(line.lots.units),
                                                    line.lots.scale};
      for (std::size_t field = 0; field < numbers.size(); ++field) columns[field].integers.push_back(numbers[field]);
      columns[id].add_text(line.id);
      columns[symbol].add_text(line.symbol);
    }
    writer->write(columns);
  }
  if (!lines.empty()) writer->finish();
  return bytes;
}

void LineFile::for_each(Detail detail, const LineVisitor& visit) {
  std::vector<ParquetColumn> columns =
      first_columns(detail == Detail::all ? field_names.size() : std::size_t{position});
  for (std::size_t group = 0; group < file_->groups(); ++group) {
    file_->read(group, columns);
    for (std::size_t row = 0; row < columns[account].integers.size(); ++row) visit(line_at(columns, row));
  }
}

void LineFile::for_account(AccountNumber account, const LineVisitor& visit) {
  for (std::size_t group = 0; group < file_->groups(); ++group) {
    if (const auto [first, last] = file_->range_of_first_column(group); account < first || last < account) continue;
    if (loaded_.empty() || loaded_group_ != group) file_->read(group, loaded_ = first_columns(field_names.size()));
    loaded_group_ = group;
    const std::vector<std::int64_t>& accounts = loaded_[Field::account].integers;
    for (const std::int64_t& found : std::ranges::equal_range(accounts, account))
      visit(line_at(loaded_, static_cast<std::size_t>(&found - accounts.data())));
  }
}

std::string_view KeptLines::keep(std::string_view text) {
  auto* copy = static_cast<char*>(text_->allocate(text.size() + 1, 1));
  return {copy, text.copy(copy, text.size())};
}

void KeptLines::add(const Line& line) {
  Line& kept = lines.emplace_back(line);
  kept.id = keep(line.id);
  kept.symbol = keep(line.symbol);
}

}  // namespace clearday
