#pragma once

#include <string>
#include <vector>

#include "formats/records.h"

namespace clearday {

struct Proposal {
  /// False if the table can be read as it is.
  bool is_needed = false;
  /// Whether `layout` will read it, or something is left for the user to choose.
  bool is_complete = true;
  SourceLayout layout;
  std::string toml;
};

/// The names that columns often have, by which to find a header.
std::vector<std::string> common_column_names();

/// Guesses what each column is from its name and its first cells. It is only ever shown to a person.
Proposal propose_spec(const Table& table, const SourceLayout& given, const std::string& file_name);

}  // namespace clearday
