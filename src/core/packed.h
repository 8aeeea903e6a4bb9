// Numbers and text packed into a blob. This is a stored format.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/decimal.h"
#include "core/time.h"

namespace clearday {

/// The difference from `before`, which wraps. Its sign goes into the lowest bit, and then seven bits into each byte.
inline void pack(std::string& out, std::int64_t number, std::int64_t before = 0) {
  const std::uint64_t difference = static_cast<std::uint64_t>(number) - static_cast<std::uint64_t>(before);
  std::uint64_t rest = (difference << 1) ^ (0 - (difference >> 63));
  for (; rest >= 0x80; rest >>= 7) out += static_cast<char>(rest | 0x80);
  out += static_cast<char>(rest);
}

inline std::int64_t unpack(std::string_view& bytes, std::int64_t before = 0) {
  std::uint64_t word = 0;
  for (int shift = 0; !bytes.empty() && shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    word |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(before) + ((word >> 1) ^ (0 - (word & 1))));
}

inline void pack_text(std::string& out, std::string_view text) {
  pack(out, std::ssize(text));
  out += text;
}

inline std::string_view unpack_text(std::string_view& bytes) {
  const auto size = static_cast<std::size_t>(unpack(bytes));
  const std::string_view text = bytes.substr(0, size);
  bytes.remove_prefix(text.size());
  return text;
}

inline void pack_decimal(std::string& out, const Decimal& value) {
  const auto low = static_cast<std::int64_t>(value.units);
  pack(out, low);
  pack(out, static_cast<std::int64_t>((value.units - low) >> 64));
  pack(out, value.scale);
}

inline Decimal unpack_decimal(std::string_view& bytes) {
  const std::int64_t low = unpack(bytes);
  const Int128 units = (Int128{unpack(bytes)} << 64) + low;
  return {units, static_cast<int>(unpack(bytes))};
}

/// For counts, flags and enums.
template <class T>
void pack_as_number(std::string& out, T value) {
  pack(out, static_cast<std::int64_t>(value));
}
template <class T>
T unpack_as(std::string_view& bytes) {
  return static_cast<T>(unpack(bytes));
}

inline Date unpack_date(std::string_view& bytes) { return {unpack_as<std::int32_t>(bytes)}; }

}  // namespace clearday
