// Arrow's values as exact text.
#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <string>

#include "core/column_cells.h"
#include "core/text.h"

namespace clearday {

/// Empty for a type that `append_cell` takes.
std::string why_unreadable(const arrow::DataType& type);

/// A null is no text. A timestamp has a Z only if its type has a zone.
void append_cell(std::string& out, const arrow::Array& array, std::int64_t row);
/// The same where it lies, or else in `room`.
std::string_view cell_text(const arrow::Array& array, std::int64_t row, std::string& room);

std::int64_t nanoseconds_in(const arrow::TimestampType& type);

/// `arrays` has a null for each column that is not read.
std::shared_ptr<ColumnCells> slice_of(arrow::ArrayVector arrays, std::int64_t first, std::int64_t end);

}  // namespace clearday
