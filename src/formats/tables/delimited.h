// CSV, TSV and their kin as a Table.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "formats/input/bytes.h"
#include "formats/table.h"

namespace clearday {

struct DelimitedLayout {
  /// The header is the row that names the most of these, under the separator that finds the most.
  std::span<const std::string> wanted_columns;
  std::optional<char> separator;
  /// See Dialect. The header has no prefixes.
  char field_prefix = '\0';
  /// Of text that is not UTF-8, and in which no character holds the byte of a separator, quote or newline.
  std::string cell_encoding;
  /// For a file that has none.
  std::vector<std::string> header;
  std::size_t block_bytes = usual_block_bytes;
};

/// Titles above the header and empty rows are passed over.
std::unique_ptr<Table> open_delimited(Input text, const DelimitedLayout& layout);

}  // namespace clearday
