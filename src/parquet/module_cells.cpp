#include "parquet/module_cells.h"

#include <arrow/array.h>
#include <arrow/scalar.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/decimal.h>
#include <fmt/format.h>

#include "core/number_text.h"
#include "core/time.h"

namespace clearday {
namespace {

template <class Array>
const Array& as(const arrow::Array& array) {
  return static_cast<const Array&>(array);
}

void append_timestamp(std::string& out, const arrow::TimestampArray& array, std::int64_t row) {
  const auto& type = static_cast<const arrow::TimestampType&>(*array.type());
  Instant at;
  if (__builtin_mul_overflow(array.Value(row), nanoseconds_in(type), &at.ns) || at < Date{-106'000}.utc_midnight()) {
    out += "out of range";
    return;
  }
  append_to(out, at);
  if (type.timezone().empty()) out.pop_back();
}

void append_formatted(std::string& out, const arrow::Array& array, std::int64_t row) {
  switch (array.type_id()) {
    case arrow::Type::INT32: append_to(out, Decimal{as<arrow::Int32Array>(array).Value(row)}); return;
    case arrow::Type::INT64: append_to(out, Decimal{as<arrow::Int64Array>(array).Value(row)}); return;
    case arrow::Type::TIMESTAMP: append_timestamp(out, as<arrow::TimestampArray>(array), row); return;
    case arrow::Type::INTERVAL_MONTH_DAY_NANO: {
      const auto span = as<arrow::MonthDayNanoIntervalArray>(array).Value(row);
      out += fmt::format("P{}M{}DT{}S", span.months, span.days, to_string(normalized({span.nanoseconds, 9})));
      return;
    }
    case arrow::Type::LIST: {
      const std::shared_ptr<arrow::Array> values = as<arrow::ListArray>(array).value_slice(row);
      out += '[';
      for (std::int64_t at = 0; at < values->length(); ++at) append_cell(out += at > 0 ? ", " : "", *values, at);
      out += ']';
      return;
    }
    case arrow::Type::DECIMAL128: {
      const arrow::Decimal128 value(as<arrow::Decimal128Array>(array).Value(row));
      const int scale = static_cast<const arrow::DecimalType&>(*array.type()).scale();
      if (scale < 0) break;
      append_to(out, Decimal{(Int128{value.high_bits()} << 64) | value.low_bits(), scale});
      return;
    }
    default: break;
  }
  const std::string text = array.GetScalar(row).ValueOrDie()->ToString();
  const std::optional<Decimal> number = arrow::is_decimal(array.type_id()) ? parse_scientific(text) : std::nullopt;
  out += number ? to_string(*number) : text;
}

}  // namespace

std::int64_t nanoseconds_in(const arrow::TimestampType& type) {
  return std::array<std::int64_t, 4>{second.ns, millisecond.ns, 1000, 1}.at(type.unit());
}

std::string why_unreadable(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  if (id == arrow::Type::DICTIONARY)
    return why_unreadable(*static_cast<const arrow::DictionaryType&>(type).value_type());
  if (arrow::is_floating(id))
    return "is floating point, which cannot hold money or ids exactly; write it as a decimal or a string";
  const bool readable = arrow::is_integer(id) || arrow::is_decimal(id) || arrow::is_base_binary_like(id) ||
                        arrow::is_binary_view_like(id) || id == arrow::Type::TIMESTAMP || id == arrow::Type::DATE32 ||
                        id == arrow::Type::BOOL || id == arrow::Type::NA;
  return readable ? "" : fmt::format("is of type {}; write it as a string", type.name());
}

std::string_view cell_text(const arrow::Array& array, std::int64_t row, std::string& room) {
  if (array.IsNull(row)) return "";
  switch (array.type_id()) {
    case arrow::Type::STRING:
    case arrow::Type::BINARY: return as<arrow::BinaryArray>(array).GetView(row);
    case arrow::Type::LARGE_STRING:
    case arrow::Type::LARGE_BINARY: return as<arrow::LargeBinaryArray>(array).GetView(row);
    case arrow::Type::STRING_VIEW:
    case arrow::Type::BINARY_VIEW: return as<arrow::BinaryViewArray>(array).GetView(row);
    case arrow::Type::DICTIONARY: {
      const auto& dictionary = as<arrow::DictionaryArray>(array);
      return cell_text(*dictionary.dictionary(), dictionary.GetValueIndex(row), room);
    }
    default:
      room.clear();
      append_formatted(room, array, row);
      return room;
  }
}

void append_cell(std::string& out, const arrow::Array& array, std::int64_t row) {
  std::string room;
  out += cell_text(array, row, room);
}

}  // namespace clearday
