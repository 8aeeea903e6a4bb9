// Stored files as rows of text.
#pragma once

#include "core/listing.h"
#include "files/file_list.h"

namespace clearday {

inline std::vector<ListColumn> file_columns() {
  using enum ListColumn::Type;
  return {{"id", count},       {"source"}, {"day"},    {"part"},   {"state"},   {"rows", count},
          {"replaces", count}, {"format"}, {"origin"}, {"sha256"}, {"original"}};
}

inline TextRow file_row(const StoredFile& file) {
  return {std::to_string(file.id),
          file.source,
          to_string(file.day),
          file.part,
          std::string(file.state()),
          std::to_string(file.rows()),
          file.replaces ? std::to_string(*file.replaces) : "",
          file.format,
          file.origin,
          file.checksum,
          file.original};
}

}  // namespace clearday
