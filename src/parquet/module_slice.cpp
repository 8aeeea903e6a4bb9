// Some rows of Arrow's arrays. Numbers and times are read where they lie.
#include <arrow/array.h>
#include <arrow/type_traits.h>

#include "parquet/module_cells.h"

namespace clearday {
namespace {

constexpr std::size_t margin = 64;

bool is_plain(char c) { return static_cast<signed char>(c) > ' '; }

class ArrowSlice final : public ColumnCells {
 public:
  ArrowSlice(arrow::ArrayVector arrays, std::int64_t first, std::size_t rows)
      : arrays_(std::move(arrays)), first_(first), rows_(rows), columns_(arrays_.size()) {}

  std::size_t rows() const override { return rows_; }

  bool is_ascii() override {
    std::uint64_t bits = 0;
    for (std::size_t column = 0; column < arrays_.size(); ++column) {
      if (!arrays_[column] || is_formatted(column)) continue;
      texts(column);
      const std::string& bytes = columns_[column].bytes;
      for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) bits |= load_word(&bytes[at]);
    }
    return (bits & 0x8080808080808080) == 0;
  }

  bool may_have_blank_rows() override {
    for (std::size_t column = 0; column < arrays_.size(); ++column) {
      if (arrays_[column] && is_formatted(column) && is_whole(column)) return false;
    }
    return true;
  }

  std::span<const std::string_view> texts(std::size_t column) override {
    Read& read = columns_[column];
    if (!read.texts.empty()) return read.texts;
    const arrow::Type::type type = arrays_[column] && is_whole(column) ? arrays_[column]->type_id() : arrow::Type::NA;
    if (type == arrow::Type::STRING) {
      copy_texts(read, as<arrow::StringArray>(column));
    } else if (type == arrow::Type::LARGE_STRING) {
      copy_texts(read, as<arrow::LargeStringArray>(column));
    } else {
      gather_texts(read, arrays_[column].get());
    }
    for (std::string_view& text : read.texts) {
      if (text.empty() || !is_plain(text.front()) || !is_plain(text.back())) text = trimmed(text);
    }
    return read.texts;
  }

  std::span<const Decimal> decimals(std::size_t column) override {
    std::vector<Decimal>& values = columns_[column].decimals;
    if (!values.empty() || !is_whole(column)) return values;
    if (arrays_[column]->type_id() == arrow::Type::INT64) {
      for (const std::int64_t units : std::span(as<arrow::Int64Array>(column).raw_values() + first_, rows_))
        values.emplace_back(units, 0);
    } else if (arrays_[column]->type_id() == arrow::Type::DECIMAL128) {
      const int scale = static_cast<const arrow::DecimalType&>(*arrays_[column]->type()).scale();
      const Int128 too_long = power_of_ten(Decimal::max_digits);
      const std::uint8_t* bytes = as<arrow::Decimal128Array>(column).Value(first_);
      bool all_fit = scale >= 0 && scale <= Decimal::max_scale;
      values.resize(rows_, {0, scale});
      for (Decimal& value : values) {
        std::memcpy(&value.units, std::exchange(bytes, bytes + sizeof(Int128)), sizeof(Int128));
        all_fit = all_fit && value.units < too_long && value.units > -too_long;
      }
      if (!all_fit) values.clear();
    }
    return values;
  }

  std::span<const Instant> instants(std::size_t column) override {
    std::vector<Instant>& values = columns_[column].instants;
    if (!values.empty() || !is_whole(column) || arrays_[column]->type_id() != arrow::Type::TIMESTAMP) return values;
    const auto& type = static_cast<const arrow::TimestampType&>(*arrays_[column]->type());
    if (type.timezone().empty()) return values;
    const std::int64_t unit = nanoseconds_in(type);
    // Those near the ends of time are left to the text's rules.
    const std::int64_t most = Date{100'000}.utc_midnight().ns / unit;
    const std::span counts(as<arrow::TimestampArray>(column).raw_values() + first_, rows_);
    if (std::ranges::any_of(counts, [&](std::int64_t count) { return count > most || count < -most; })) return values;
    values.resize(rows_);
    std::ranges::transform(counts, values.begin(), [&](std::int64_t count) { return Instant{count * unit}; });
    return values;
  }

 private:
  struct Read {
    /// Between two margins, which Arrow's own buffers may lack.
    std::string bytes;
    std::vector<std::string_view> texts;
    std::vector<Decimal> decimals;
    std::vector<Instant> instants;
  };

  template <class Array>
  const Array& as(std::size_t column) const {
    return static_cast<const Array&>(*arrays_[column]);
  }
  bool is_whole(std::size_t column) const { return arrays_[column] && !arrays_[column]->data()->MayHaveLogicalNulls(); }
  bool is_formatted(std::size_t column) const {
    const arrow::Type::type type = arrays_[column]->type_id();
    return arrow::is_primitive(type) || arrow::is_decimal(type);
  }

  template <class Array>
  void copy_texts(Read& read, const Array& array) const {
    const std::span offsets(array.raw_value_offsets() + first_, rows_ + 1);
    const auto size = static_cast<std::size_t>(offsets.back() - offsets.front());
    read.bytes.reserve(size + (2 * margin));
    read.bytes.assign(margin, '\0').append(array.GetView(first_).begin(), size).append(margin, '\0');
    const char* const start = read.bytes.data() + margin;
    read.texts.resize(rows_);
    for (std::size_t row = 0; row < rows_; ++row)
      read.texts[row] = {start + (offsets[row] - offsets.front()), start + (offsets[row + 1] - offsets.front())};
  }

  void gather_texts(Read& read, const arrow::Array* array) const {
    read.bytes.assign(margin, '\0');
    std::vector<std::size_t> ends(rows_ + 1, margin);
    std::string room;
    for (std::size_t row = 0; array != nullptr && row < rows_; ++row)
      ends[row + 1] = read.bytes.append(cell_text(*array, first_ + static_cast<std::int64_t>(row), room)).size();
    read.bytes.append(margin, '\0');
    read.texts.resize(rows_);
    for (std::size_t row = 0; row < rows_; ++row) read.texts[row] = {&read.bytes[ends[row]], ends[row + 1] - ends[row]};
  }

  arrow::ArrayVector arrays_;
  std::int64_t first_;
  std::size_t rows_;
  std::vector<Read> columns_;
};

}  // namespace

std::shared_ptr<ColumnCells> slice_of(arrow::ArrayVector arrays, std::int64_t first, std::int64_t end) {
  return std::make_shared<ArrowSlice>(std::move(arrays), first, static_cast<std::size_t>(end - first));
}

}  // namespace clearday
