// Cells of the CSV files that we write.
#pragma once

#include <string>
#include <string_view>

namespace clearday {

/// Quotes the text where it must, and puts an apostrophe before text that a spreadsheet would run as a formula.
void append_csv_text(std::string& out, std::string_view text);

}  // namespace clearday
