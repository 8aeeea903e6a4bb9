#include "streams/messages.h"

#include "core/packed.h"
#include "store/digest.h"

namespace clearday {
namespace {

constexpr std::size_t most_schemas = 256;

bool has_schema(const MessageFields& fields) { return value_in(fields, "schema.type") == "struct"; }

Parsed<RowChange::Is> change_by(std::string_view op) {
  using enum RowChange::Is;
  if (op == "c" || op == "r") return insert;
  if (op == "u") return update;
  if (op == "d") return deletion;
  return std::unexpected(fmt::format("has the op \"{}\", which is no change of a row", excerpt(op)));
}

}  // namespace

Parsed<MessageFields> MessageDecoder::flatten(std::string_view text) {
  text_.assign(text).append(JsonFields::padding, '\0');
  flat_.clear();
  std::size_t count = 0;
  const auto take = [&](const std::string& name, std::string_view value, bool is_quoted) {
    pack_text(flat_, name);
    pack_text(flat_, value);
    pack_as_number(flat_, is_quoted);
    ++count;
    // Long names of objects are repeated in each of their fields.
    if (flat_.size() > max_row_bytes) throw Error(Code::over_limit, "has over {} MiB of fields", max_row_bytes >> 20);
  };
  try {
    return json_.read({text_.data(), text.size()}, take).transform([&] {
      MessageFields fields(count);
      std::string_view rest = flat_;
      for (MessageField& field : fields) field = {unpack_text(rest), unpack_text(rest), unpack_as<bool>(rest)};
      return fields;
    });
  } catch (const Error& error) {
    return std::unexpected(error.what());
  }
}

Parsed<const ConnectTypes*> MessageDecoder::types_in_schema() {
  const std::string_view text = json_.json_of({text_.data(), text_.size() - JsonFields::padding}, "schema");
  if (const auto known = schemas_.find(text); known != schemas_.end()) return &known->second;
  if (schemas_.size() == most_schemas) schemas_.clear();
  return read_connect_schema(text).transform(
      [&](ConnectTypes types) -> const ConnectTypes* { return &(schemas_[std::string(text)] = std::move(types)); });
}

Parsed<RowChange> MessageDecoder::decode(std::string_view value) {
  using enum RowChange::Is;
  if (value.empty()) return RowChange{tombstone};
  const Parsed<MessageFields> fields = flatten(value);
  if (!fields) return std::unexpected(fields.error());
  static const ConnectTypes no_types;
  const Parsed<const ConnectTypes*> types = has_schema(*fields) ? types_in_schema() : &no_types;
  if (!types) return std::unexpected(types.error());

  std::string prefix = has_schema(*fields) ? "payload." : "";
  const auto is_of_an_envelope = [&](const MessageField& field) {
    const std::string_view name = field.name.substr(std::min(prefix.size(), field.name.size()));
    return name.substr(0, name.find('.')) == "after" || name.starts_with("before.");
  };
  const std::string_view op = value_in(*fields, prefix + "op");
  // The other two are what Debezium's ExtractNewRecordState leaves of the envelope.
  const std::string_view unwrapped_op = value_in(*fields, prefix + "__op");
  const std::string_view deleted = value_in(*fields, prefix + "__deleted");
  Parsed<RowChange::Is> is = row;
  if (!op.empty() && std::ranges::any_of(*fields, is_of_an_envelope)) {
    is = change_by(op);
    prefix += "after.";
  } else if (deleted == "true") {
    is = deletion;
  } else if (!unwrapped_op.empty() || !deleted.empty()) {
    is = unwrapped_op.empty() ? insert : change_by(unwrapped_op);
  }
  return is.transform([&](RowChange::Is change) { return RowChange{change, pack_row(*fields, prefix, **types)}; });
}

std::string MessageDecoder::identity(std::string_view topic, std::string_view key) {
  const Parsed<MessageFields> fields = flatten(key);
  const std::string values = fields ? pack_row(*fields, has_schema(*fields) ? "payload." : "", {}) : "";
  return digest_of(fmt::format("{} {}", topic, values.empty() ? key : values)).substr(0, 32);
}

}  // namespace clearday
