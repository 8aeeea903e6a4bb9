// Arrow's values as exact text.
#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <string>

namespace clearday {

/// Empty for a type that `append_cell` takes.
std::string why_unreadable(const arrow::DataType& type);

/// A null is no text. A timestamp has a Z only if its type has a zone.
void append_cell(std::string& out, const arrow::Array& array, std::int64_t row);

}  // namespace clearday
