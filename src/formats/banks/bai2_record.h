// A logical record of a BAI2 file: one line and the 88 lines that continue it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/lines.h"

namespace clearday {

class Bai2Record {
 public:
  std::string code;
  std::uint64_t line = 0;

  std::size_t physical_records() const { return parts_.size(); }
  bool at_end() const { return part_ == parts_.size(); }

  /// The end of a line ends a field as a comma does. Past the last one, fields are empty.
  std::string_view next_field();

  /// All that is left. Commas and slashes in it are text.
  std::string rest_as_text();

 private:
  friend class Bai2Reader;

  std::vector<std::string> parts_;
  std::size_t part_ = 0;
  std::size_t offset_ = 0;
};

class Bai2Reader {
 public:
  explicit Bai2Reader(Input text) : lines_(std::move(text)) {}

  std::optional<Bai2Record> next();

 private:
  /// The next physical record, from its code on. Empty at the end of the file.
  std::string_view peek();

  LineReader lines_;
  std::string_view rest_of_line_;
};

}  // namespace clearday
