// The encodings of Parquet's pages, as its specification gives them.
//
// Arrow's encoders work a value at a time, and took longer than reading, checking and hashing a file together.
// Arrow still frames the pages and writes the footer, and it reads them back.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace clearday {

/// DELTA_BINARY_PACKED. Lengths, which are of 32 bits, can also go through it, as their differences never wrap.
void append_deltas(std::string& out, std::span<const std::int64_t> values);

/// The hybrid of run lengths and packed bits, for numbers of at most `width` bits.
void append_small_numbers(std::string& out, std::span<const std::int16_t> values, int width);
void append_small_numbers(std::string& out, std::span<const std::int32_t> values, int width);

}  // namespace clearday
