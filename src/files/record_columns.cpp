#include "files/record_columns.h"

#include <numeric>
#include <ranges>

#include "reconcile/packed_record.h"

namespace clearday {
namespace {

using Type = ParquetColumn::Type;

namespace at {
// `decimals` is those of the amount as it was written, plus 100 times the fee's, plus 10,000 times the net's.
enum : std::uint8_t { line, type, amount, fee, currency, status, time, time_nanos, decimals, net, net_currency, due };
}  // namespace at
constexpr std::array<std::string_view, 17> own_names = {
    "line", "type",         "amount", "fee",    "currency", "status", "time", "time_nanos", "decimals",
    "net",  "net_currency", "due_ns", "source", "day",      "file",   "kind", "piece"};

constexpr std::size_t rows_per_group = 16'384;
constexpr std::size_t text_bytes_per_group = std::size_t{16} << 20;
/// Readers of a text look this far before its start.
constexpr std::size_t text_lead = 8;

/// By the decimals that an amount has.
constexpr std::array<std::int64_t, ParquetColumn::narrow_scale + 1> narrow_factors = {1'000'000, 100'000, 10'000, 1000,
                                                                                      100,       10,      1};

constexpr int wide_whole_digits = ParquetColumn::wide_digits - ParquetColumn::wide_scale;

bool is_narrow(const Decimal& value) {
  if (value.scale > ParquetColumn::narrow_scale) return false;
  const std::int64_t limit =
      1'000'000'000'000 * narrow_factors[static_cast<std::size_t>(ParquetColumn::narrow_scale - value.scale)];
  return -limit < value.units && value.units < limit;
}

Decimal without_excess_zeros(const Decimal& value) {
  return value.scale > ParquetColumn::wide_scale ? normalized(value) : value;
}

bool wide_holds(const Decimal& written) {
  const Decimal value = without_excess_zeros(written);
  return value.scale <= ParquetColumn::wide_scale && abs(value).units < power_of_ten(wide_whole_digits + value.scale);
}

/// Gives the first of the row's amounts that fails the test, or null.
template <class Test>
const Decimal* amount_that_fails(const RecordBatch& batch, std::uint8_t row, bool settlements, Test test) {
  if (!test(batch.amount[row])) return &batch.amount[row];
  if (batch.has_fee[row] && !test(batch.fee[row])) return &batch.fee[row];
  return settlements && !test(batch.settlement[row].net) ? &batch.settlement[row].net : nullptr;
}

template <class T, class ValueOf>
void append(std::vector<T>& values, std::span<const std::uint8_t> rows, ValueOf value_of) {
  RecordBatch::Values<T> some;
  for (std::size_t i = 0; i < rows.size(); ++i) some[i] = static_cast<T>(value_of(rows[i]));
  values.insert(values.end(), some.begin(), some.begin() + rows.size());
}

template <class Test>
std::span<const std::uint8_t> those_of(std::span<const std::uint8_t> rows, RecordBatch::Values<std::uint8_t>& room,
                                       Test test) {
  return {room.begin(), std::ranges::copy_if(rows, room.begin(), test).out};
}

void append_texts(ParquetColumn& column, const RecordBatch::Values<std::string_view>& texts,
                  std::span<const std::uint8_t> rows) {
  std::size_t end = column.bytes.size();
  append(column.offsets, rows, [&](std::uint8_t row) { return end += texts[row].size(); });
  if (end > std::numeric_limits<std::int32_t>::max())
    throw Error(Code::over_limit, "a column's texts are too long to store");
  const std::size_t start = column.bytes.size();
  if (end == start) return;
  constexpr std::size_t usual = 32;
  column.bytes.resize_and_overwrite(end + usual, [&](char* bytes, std::size_t) {
    char* out = bytes + start;
    for (const std::uint8_t row : rows) {
      // A copy of fixed size is a few instructions.
      texts[row].size() <= usual ? std::memcpy(out, texts[row].begin(), usual)
                                 : std::memcpy(out, texts[row].begin(), texts[row].size());
      out += texts[row].size();
    }
    return end;
  });
}

/// From the file's codes to the vocabulary's.
void relabel(ParquetColumn& column, Labels& labels) {
  std::vector<std::int32_t> ours;
  for (std::size_t code = 0; code < column.texts(); ++code) {
    const std::string text(column.text(code));
    ours.push_back(parsed_or_refuse(labels.label(text), column.name, text, Code::over_limit));
  }
  for (std::int32_t& code : column.codes) code = ours.at(static_cast<std::size_t>(code));
}

void number_values(const ParquetColumn& column, std::vector<std::uint32_t>& positions) {
  positions.resize(column.present.size());
  std::exclusive_scan(column.present.begin(), column.present.end(), positions.begin(), std::uint32_t{0});
}

}  // namespace

std::string column_name_of(std::string_view field) {
  return fmt::format("{}{}", std::ranges::contains(own_names, lower_case(field)) ? "text_" : "", field);
}

RecordColumns::RecordColumns(std::span<const std::string> texts, bool settlements, bool is_wide)
    : first_text_(settlements ? at::due + 1 : at::net), settlements_(settlements), is_wide_(is_wide) {
  const Type money = is_wide ? Type::wide_decimal : Type::narrow_decimal;
  const std::array types = {Type::integer,          Type::label,   money,         money, Type::label, Type::label,
                            Type::utc_microseconds, Type::integer, Type::integer, money, Type::label, Type::integer};
  for (std::size_t i = 0; i < first_text_; ++i)
    columns_.push_back({std::string(own_names[i]), types[i], i == at::fee || i == at::time});
  for (const auto& [position, field] : std::views::enumerate(texts)) {
    if (field.empty()) continue;
    columns_.push_back({column_name_of(field), Type::text});
    text_positions_.push_back(static_cast<std::size_t>(position));
  }
}

std::optional<std::string> RecordColumns::why_not_storable(const RecordBatch& batch, std::uint8_t row,
                                                           bool settlements) {
  const Decimal* amount = amount_that_fails(batch, row, settlements, wide_holds);
  if (amount == nullptr) return std::nullopt;
  return fmt::format("{} is past the {} digits and {} decimals that a stored amount may have", to_string(*amount),
                     wide_whole_digits, ParquetColumn::wide_scale);
}

bool RecordColumns::needs_wide(const RecordBatch& batch, std::span<const std::uint8_t> rows, bool settlements) {
  bool any = false;
  for (const std::uint8_t row : rows) {
    if (amount_that_fails(batch, row, settlements, [](const Decimal& amount) { return is_narrow(amount); }) == nullptr)
      continue;
    if (const auto why = why_not_storable(batch, row, settlements))
      throw Error(Code::over_limit, "line {}: {}", batch.line[row], *why);
    any = true;
  }
  return any;
}

bool RecordColumns::is_full() const {
  return size() >= rows_per_group || std::ranges::any_of(columns_, [](const ParquetColumn& column) {
           return column.bytes.size() > text_bytes_per_group;
         });
}

template <class AmountOf>
void RecordColumns::add_amounts(ParquetColumn& column, std::span<const std::uint8_t> rows, AmountOf amount_of) const {
  if (is_wide_) {
    append(column.wide, rows, [&](std::uint8_t row) {
      const Decimal value = without_excess_zeros(amount_of(row));
      return value.units * power_of_ten(ParquetColumn::wide_scale - value.scale);
    });
  } else {
    append(column.integers, rows, [&](std::uint8_t row) {
      return static_cast<std::int64_t>(amount_of(row).units) *
             narrow_factors[static_cast<std::size_t>(amount_of(row).scale)];
    });
  }
}

Decimal RecordColumns::amount_at(const ParquetColumn& column, std::size_t position, std::int64_t decimals) const {
  const int scale = static_cast<int>(decimals);
  if (is_wide_) return {column.wide[position] / power_of_ten(ParquetColumn::wide_scale - scale), scale};
  // Dividing by a constant is much the faster.
  if (scale == 2) return {column.integers[position] / narrow_factors[2], scale};
  return {column.integers[position] / narrow_factors.at(static_cast<std::size_t>(scale)), scale};
}

void RecordColumns::add(const RecordBatch& batch, std::span<const std::uint8_t> rows) {
  const auto decimals_of = [](const Decimal& value) { return std::min(value.scale, ParquetColumn::wide_scale); };
  append(columns_[at::line].integers, rows, [&](std::uint8_t row) { return batch.line[row]; });
  append(columns_[at::type].codes, rows, [&](std::uint8_t row) { return batch.kind[row]; });
  append(columns_[at::currency].codes, rows, [&](std::uint8_t row) { return batch.currency[row]; });
  append(columns_[at::status].codes, rows, [&](std::uint8_t row) { return batch.status[row]; });
  append(columns_[at::fee].present, rows, [&](std::uint8_t row) { return batch.has_fee[row]; });
  append(columns_[at::time].present, rows, [&](std::uint8_t row) { return batch.time[row] != no_time; });
  const auto microseconds = [&](std::uint8_t row) { return floor_divide<std::int64_t>(batch.time[row].ns, 1000); };
  RecordBatch::Values<std::uint8_t> some{};
  append(columns_[at::time].integers,
         those_of(rows, some, [&](std::uint8_t row) { return batch.time[row] != no_time; }), microseconds);
  append(columns_[at::time_nanos].integers, rows, [&](std::uint8_t row) {
    return batch.time[row] == no_time ? 0 : batch.time[row].ns - (1000 * microseconds(row));
  });
  add_amounts(columns_[at::amount], rows, [&](std::uint8_t row) -> const Decimal& { return batch.amount[row]; });
  add_amounts(columns_[at::fee], those_of(rows, some, [&](std::uint8_t row) { return batch.has_fee[row]; }),
              [&](std::uint8_t row) -> const Decimal& { return batch.fee[row]; });
  if (settlements_)
    add_amounts(columns_[at::net], rows, [&](std::uint8_t row) -> const Decimal& { return batch.settlement[row].net; });
  append(columns_[at::decimals].integers, rows, [&](std::uint8_t row) {
    return decimals_of(batch.amount[row]) + (batch.has_fee[row] ? 100 * decimals_of(batch.fee[row]) : 0) +
           (settlements_ ? 10'000 * decimals_of(batch.settlement[row].net) : 0);
  });
  for (const std::uint8_t row : rows.first(settlements_ ? rows.size() : 0)) {
    columns_[at::net_currency].codes.push_back(batch.settlement[row].currency);
    columns_[at::due].integers.push_back(batch.settlement[row].due.ns);
  }
  for (std::size_t i = first_text_; i < columns_.size(); ++i)
    append_texts(columns_[i], batch.texts[i - first_text_], rows);
}

void RecordColumns::write_to(ParquetColumnWriter& file, Vocabulary& vocabulary) {
  for (const std::string_view name : kind_names) columns_[at::type].add_text(name);
  for (const std::string& status : vocabulary.statuses.texts_so_far()) columns_[at::status].add_text(status);
  for (const std::string& currency : vocabulary.currencies.texts_so_far()) {
    columns_[at::currency].add_text(currency);
    if (settlements_) columns_[at::net_currency].add_text(currency);
  }
  file.write(columns_);
  for (ParquetColumn& column : columns_) column.clear();
}

void RecordColumns::read_from(ParquetColumnReader& file, std::size_t group, Vocabulary& vocabulary) {
  file.read(group, columns_);
  relabel(columns_[at::currency], vocabulary.currencies);
  relabel(columns_[at::status], vocabulary.statuses);
  if (settlements_) relabel(columns_[at::net_currency], vocabulary.currencies);
  number_values(columns_[at::fee], fee_positions_);
  number_values(columns_[at::time], time_positions_);
  for (ParquetColumn& column : std::span(columns_).subspan(first_text_))
    column.bytes.insert(0, text_lead, '\0').append(PackedRecord::slack, '\0');
}

[[gnu::flatten]] void RecordColumns::fill(RecordBatch& batch, std::span<const std::uint32_t> rows) const {
  batch.size = rows.size();
  const ParquetColumn* columns = columns_.data();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t row = rows[i];
    const auto decimals = static_cast<std::uint32_t>(columns[at::decimals].integers[row]);
    batch.line[i] = static_cast<std::uint32_t>(columns[at::line].integers[row]);
    batch.kind[i] = static_cast<Kind>(columns[at::type].codes[row]);
    batch.currency[i] = static_cast<Label>(columns[at::currency].codes[row]);
    batch.status[i] = static_cast<Label>(columns[at::status].codes[row]);
    batch.amount[i] = amount_at(columns[at::amount], row, decimals % 100);
    batch.has_fee[i] = columns[at::fee].present[row] != 0;
    if (batch.has_fee[i]) batch.fee[i] = amount_at(columns[at::fee], fee_positions_[row], decimals / 100 % 100);
    batch.time[i] = columns[at::time].present[row] == 0
                        ? no_time
                        : Instant{(1000 * columns[at::time].integers[time_positions_[row]]) +
                                  columns[at::time_nanos].integers[row]};
    if (!settlements_) continue;
    batch.settlement[i] = {amount_at(columns[at::net], row, decimals / 10'000),
                           static_cast<Label>(columns[at::net_currency].codes[row]),
                           {columns[at::due].integers[row]}};
  }
  if (!text_positions_.empty()) batch.texts.resize(text_positions_.back() + 1);
  for (std::size_t field = 0; field < text_positions_.size(); ++field) {
    auto& texts = batch.texts[text_positions_[field]];
    const char* bytes = columns[first_text_ + field].bytes.data() + text_lead;
    const std::int32_t* offsets = columns[first_text_ + field].offsets.data();
    for (std::size_t i = 0; i < rows.size(); ++i) texts[i] = {bytes + offsets[rows[i]], bytes + offsets[rows[i] + 1]};
  }
}

}  // namespace clearday
