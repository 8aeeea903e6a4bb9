// The keys of a batch's rows.
#pragma once

#include <numeric>
#include <span>
#include <string>

#include "formats/records.h"

namespace clearday {

/// The positions of a full batch's rows.
inline constexpr auto every_row = [] {
  RecordBatch::Values<std::uint8_t> numbers{};
  std::ranges::iota(numbers, std::uint8_t{0});
  return numbers;
}();

inline std::span<const std::uint8_t> rows_in(const RecordBatch& batch) {
  return std::span(every_row).first(batch.size);
}

class KeyJoiner {
 public:
  using Keys = RecordBatch::Values<std::string_view>;

  /// `fields` are positions in `texts`. Only the keys of `rows` are sure to be set, until the next call.
  const Keys& of(std::span<const Keys> texts, std::span<const std::size_t> fields, std::span<const std::uint8_t> rows) {
    return fields.size() == 1 ? texts[fields[0]] : joined(texts, fields, rows);
  }

 private:
  const Keys& joined(std::span<const Keys> texts, std::span<const std::size_t> fields,
                     std::span<const std::uint8_t> rows);

  std::string text_;
  Keys keys_{};
};

}  // namespace clearday
