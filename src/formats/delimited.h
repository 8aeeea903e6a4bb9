// CSV, TSV and their kin as a Table.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "formats/bytes.h"
#include "formats/table.h"

namespace clearday {

inline constexpr std::size_t max_row_bytes = std::size_t{16} << 20;

struct DelimitedLayout {
  /// The header is the row that names the most of these, under the separator that finds the most.
  std::span<const std::string> wanted_columns;
  std::optional<char> separator;
  /// See Dialect. The header has no prefixes.
  char field_prefix = '\0';
  /// Small enough that a block and its index stay in a core's own cache.
  std::size_t block_bytes = std::size_t{128} << 10;
};

/// `text` is UTF-8. Titles above the header and empty rows are passed over.
std::unique_ptr<Table> open_delimited(Input text, const DelimitedLayout& layout);

}  // namespace clearday
