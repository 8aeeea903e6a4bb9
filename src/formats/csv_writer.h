// Cells of the CSV files that we write.
#pragma once

#include <string>
#include <string_view>

#include "core/listing.h"

namespace clearday {

/// Quotes the text where it must, and puts an apostrophe before text that a spreadsheet would run as a formula.
void append_csv_text(std::string& out, std::string_view text);

/// With its line end. Only the columns of text are quoted.
void append_csv_row(std::string& out, std::span<const ListColumn> columns, std::span<const std::string_view> cells);

}  // namespace clearday
