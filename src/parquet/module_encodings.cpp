#include "parquet/module_encodings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

namespace clearday {
namespace {

constexpr std::size_t block_size = 512;
constexpr std::size_t miniblocks = 4;
constexpr std::size_t miniblock_size = block_size / miniblocks;

void append_varint(std::string& out, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void append_zigzag(std::string& out, std::int64_t number) {
  append_varint(out, (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63));
}

/// Lowest bits first, padded with zeros to `count` values, which is a multiple of 8.
template <class T>
void append_bits(std::string& out, std::span<const T> values, std::size_t count, int width) {
  if (width == 0) return;
  const std::size_t start = out.size();
  const std::size_t size = count / 8 * static_cast<std::size_t>(width);
  out.resize(start + size + 16);
  char* next = out.data() + start;
  std::uint64_t word = 0;
  int used = 0;
  for (const T signed_value : values) {
    const auto value = static_cast<std::uint64_t>(signed_value);
    word |= value << used;
    std::memcpy(next, &word, sizeof word);
    const bool is_full = used + width >= 64;
    next += is_full ? sizeof word : 0;
    word = is_full ? (value >> 1) >> (63 - used) : word;
    used = (used + width) % 64;
  }
  std::memcpy(next, &word, sizeof word);
  out.resize(start + size);
}

template <class T>
void append_hybrid(std::string& out, std::span<const T> values, int width) {
  const bool is_one_run = std::memcmp(values.data(), values.data() + 1, values.size_bytes() - sizeof(T)) == 0;
  if (is_one_run) {
    append_varint(out, values.size() << 1);
    for (int bits = 0; bits < width; bits += 8) out += static_cast<char>(values.front() >> bits);
    return;
  }
  const std::size_t groups = (values.size() + 7) / 8;
  append_varint(out, (groups << 1) | 1);
  append_bits(out, values, 8 * groups, width);
}

}  // namespace

void append_deltas(std::string& out, std::span<const std::int64_t> values) {
  for (const std::size_t number : {block_size, miniblocks, values.size()}) append_varint(out, number);
  append_zigzag(out, values.empty() ? 0 : values.front());
  std::array<std::uint64_t, block_size> deltas{};
  for (std::size_t first = 1; first < values.size(); first += block_size) {
    const std::size_t count = std::min(block_size, values.size() - first);
    const std::int64_t* block = values.data() + first;
    std::int64_t least = 0;
    std::int64_t most = 0;
    if (std::memcmp(block, block - 1, count * sizeof *block) != 0) {
      least = std::numeric_limits<std::int64_t>::max();
      most = std::numeric_limits<std::int64_t>::min();
      for (std::size_t i = 0; i < count; ++i) {
        deltas[i] = static_cast<std::uint64_t>(block[i]) - static_cast<std::uint64_t>((block - 1)[i]);
        least = std::min(least, static_cast<std::int64_t>(deltas[i]));
        most = std::max(most, static_cast<std::int64_t>(deltas[i]));
      }
    }
    const int width = std::bit_width(static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least));
    const std::size_t used = (count + miniblock_size - 1) / miniblock_size;
    append_zigzag(out, least);
    out.append(used, static_cast<char>(width)).append(miniblocks - used, '\0');
    if (width == 0) continue;
    for (std::uint64_t& delta : deltas) delta -= static_cast<std::uint64_t>(least);
    append_bits<std::uint64_t>(out, std::span(deltas).first(count), used * miniblock_size, width);
  }
}

void append_small_numbers(std::string& out, std::span<const std::int16_t> values, int width) {
  if (!values.empty()) append_hybrid(out, values, width);
}

void append_small_numbers(std::string& out, std::span<const std::int32_t> values, int width) {
  if (!values.empty()) append_hybrid(out, values, width);
}

}  // namespace clearday
