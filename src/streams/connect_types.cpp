// The names and encodings are those of Debezium's documentation and of Kafka Connect's JsonConverter.
#include "streams/connect_types.h"

#include <absl/strings/escaping.h>

#include "core/json.h"
#include "core/number_text.h"
#include "core/packed.h"

namespace clearday {
namespace {

using enum ConnectType::Is;

constexpr std::array<std::pair<std::string_view, ConnectType>, 10> types_by_name = {
    {{"org.apache.kafka.connect.data.Decimal", {decimal}},
     {"org.apache.kafka.connect.data.Timestamp", {wall_time, 3}},
     {"org.apache.kafka.connect.data.Date", {date}},
     {"io.debezium.data.VariableScaleDecimal", {decimal_with_scale}},
     {"io.debezium.time.Timestamp", {wall_time, 3}},
     {"io.debezium.time.MicroTimestamp", {wall_time, 6}},
     {"io.debezium.time.NanoTimestamp", {wall_time, 9}},
     {"io.debezium.time.Date", {date}},
     {"double", {floating}},
     {"float", {floating}}}};

int scale_from(std::string_view text) {
  return static_cast<int>(parse_integer(text, 0, Decimal::max_scale).value_or(-1));
}

/// It is a big-endian two's complement.
std::string decimal_text(std::string_view base64, int scale) {
  std::string bytes;
  if (!absl::Base64Unescape(base64, &bytes) || bytes.empty() || bytes.size() >= sizeof(Int128) || scale < 0)
    return "a decimal that is too long, or not base64";
  Int128 units = (bytes.front() & 0x80) != 0 ? -1 : 0;
  for (const char byte : bytes) units = (units << 8) | static_cast<std::uint8_t>(byte);
  return to_string(Decimal{units, scale});
}

std::string time_text(std::string_view digits, ConnectType type) {
  const auto unit_ns = type.is == date ? twenty_four_hours.ns : static_cast<std::int64_t>(power_of_ten(9 - type.scale));
  const std::int64_t most = Date{106'000}.utc_midnight().ns / unit_ns;
  const Parsed<std::int64_t> count = parse_integer(digits, -most, most);
  if (!count) return "out of range";
  // A column with no zone is counted as if it were in UTC, so its zone is still to be declared.
  const std::string text = to_string(Instant{*count * unit_ns});
  return text.substr(0, type.is == date ? text.find('T') : text.find('Z'));
}

/// What cannot be read becomes a text that says why, which is refused only where the field is used.
std::string text_of(const MessageField& field, ConnectType type) {
  if (type.is == floating) return "a double; set decimal.handling.mode=precise";
  if (type.is != decimal) return time_text(field.value, type);
  // With decimal.format=NUMERIC it is a plain number.
  return field.is_quoted ? decimal_text(field.value, type.scale) : std::string(field.value);
}

}  // namespace

std::string_view value_in(const MessageFields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &MessageField::name);
  return found != fields.end() ? found->value : "";
}

Parsed<ConnectTypes> read_connect_schema(std::string_view json) {
  constexpr int most_depth = 64;
  try {
    const Json schema =
        Json::parse(json, [](int depth, Json::parse_event_t, const Json&) { return depth < most_depth; });
    const Json* row = &schema;
    for (const Json& field : schema.at("fields")) {
      if (field.value("field", "") == "after" && field.contains("fields")) row = &field;
    }
    ConnectTypes types;
    for (const Json& field : row->at("fields")) {
      const std::string name = field.value("name", field.value("type", ""));
      const auto* found = std::ranges::find(types_by_name, name, [](const auto& known) { return known.first; });
      if (found == types_by_name.end()) continue;
      ConnectType& type = types[field.value("field", "")] = found->second;
      if (type.is == decimal) type.scale = scale_from(field.at("parameters").value("scale", ""));
    }
    return types;
  } catch (const Json::exception&) {
    return std::unexpected("has a schema that is not Kafka Connect's for a row");
  }
}

std::string pack_row(const MessageFields& fields, std::string_view prefix, const ConnectTypes& types) {
  std::string row;
  for (const MessageField& field : fields) {
    if (!field.name.starts_with(prefix)) continue;
    const std::string_view name = field.name.substr(prefix.size());
    const auto found = field.value.empty() ? types.end() : types.find(name.substr(0, name.find('.')));
    if (found == types.end()) {
      pack_text(row, name);
      pack_text(row, field.value);
    } else if (found->second.is != decimal_with_scale) {
      pack_text(row, name);
      pack_text(row, text_of(field, found->second));
    } else if (name.ends_with(".value")) {
      pack_text(row, found->first);
      pack_text(row, decimal_text(field.value,
                                  scale_from(value_in(fields, fmt::format("{}{}.scale", prefix, found->first)))));
    }
  }
  return row;
}

}  // namespace clearday
