// The parts of an xlsx file that give its cells their meaning (ECMA-376, part 1, section 18).
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/zip.h"

namespace clearday {

struct Workbook {
  struct Sheet {
    std::string name;
    /// Its member of the zip.
    std::string part;
  };

  struct Style {
    bool is_date = false;
    /// The digits that a format such as 00000 pads a number to.
    std::size_t padded_digits = 0;
  };

  std::vector<Sheet> sheets;
  std::vector<Style> styles;
  bool counts_from_1904 = false;
  /// The shared strings, one after another.
  std::string strings;
  std::vector<std::size_t> string_ends;

  explicit Workbook(const ZipArchive& zip);

  /// A stored number as the spreadsheet shows it at full width: 15 significant digits, or a time to the millisecond.
  std::string number_text(std::string_view stored, std::size_t style) const;
};

}  // namespace clearday
