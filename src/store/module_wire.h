// Values in PostgreSQL's binary formats: parameters, arrays, COPY data and results.
#pragma once

#include <libpq-fe.h>

#include <bit>
#include <cstring>
#include <deque>
#include <string>
#include <vector>

#include "store/value.h"

namespace clearday::wire {

/// By Value::Type. A null takes its type from where it stands.
inline constexpr std::array<Oid, 4> scalar_types = {0, 20, 25, 17};
inline constexpr std::array<Oid, 4> array_types = {1016, 1016, 1009, 1001};

template <class Integer>
void append_number(std::string& out, Integer number) {
  const auto bytes = std::bit_cast<std::array<char, sizeof number>>(std::byteswap(number));
  out.append(bytes.data(), bytes.size());
}

/// Its length, and then its bytes.
inline void append_field(std::string& out, const Value& value) {
  if (value.is_null()) {
    append_number(out, std::int32_t{-1});
  } else if (value.has_bytes()) {
    append_number(out, static_cast<std::int32_t>(value.bytes().size()));
    out += value.bytes();
  } else {
    append_number(out, std::int32_t{8});
    append_number(out, value.integer());
  }
}

inline Value decode(Oid type, std::string_view bytes) {
  if (type == scalar_types[static_cast<std::size_t>(Value::Type::blob)]) return {bytes, Value::Type::blob};
  if (type != scalar_types[static_cast<std::size_t>(Value::Type::integer)]) return bytes;
  std::int64_t number = 0;
  std::memcpy(&number, bytes.data(), sizeof number);
  return std::byteswap(number);
}

class Parameters {
 public:
  explicit Parameters(Values values = {}) {
    for (const Value& value : values) {
      std::string field;
      append_field(field, value);
      add(scalar_types[static_cast<std::size_t>(value.type())], field.substr(4));
      if (value.is_null()) pointers_.back() = nullptr;
    }
  }

  /// Adds one array, of every `stride`th value. They are of one type, and none is null.
  void add_array(Values values, std::size_t stride) {
    const auto type = static_cast<std::size_t>(values.front().type());
    std::string bytes;
    const auto count = static_cast<std::uint32_t>((values.size() + stride - 1) / stride);
    // Dimensions, whether there are nulls, the type, the length and the first index.
    for (const std::uint32_t word : {1U, 0U, scalar_types[type], count, 1U}) append_number(bytes, word);
    for (std::size_t i = 0; i < values.size(); i += stride) append_field(bytes, values[i]);
    add(array_types[type], std::move(bytes));
  }

  PGresult* run(PGconn* connection, const std::string& sql) const {
    const std::vector<int> binary(types_.size(), 1);
    return PQexecParams(connection, sql.c_str(), static_cast<int>(types_.size()), types_.data(), pointers_.data(),
                        sizes_.data(), binary.data(), 1);
  }

  PGresult* run_prepared(PGconn* connection, const std::string& name) const {
    const std::vector<int> binary(types_.size(), 1);
    return PQexecPrepared(connection, name.c_str(), static_cast<int>(types_.size()), pointers_.data(), sizes_.data(),
                          binary.data(), 1);
  }

  const std::vector<Oid>& types() const { return types_; }

 private:
  void add(Oid type, std::string bytes) {
    types_.push_back(type);
    sizes_.push_back(static_cast<int>(bytes.size()));
    pointers_.push_back(kept_.emplace_back(std::move(bytes)).data());
  }

  std::deque<std::string> kept_;
  std::vector<Oid> types_;
  std::vector<const char*> pointers_;
  std::vector<int> sizes_;
};

}  // namespace clearday::wire
