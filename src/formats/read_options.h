// What a user may declare about a file. Whatever is left out is read from the file, or refused where that is a guess.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time_text.h"

namespace clearday {

/// A column of a fixed-width file, in bytes from 0.
struct FixedField {
  std::string name;
  std::size_t offset = 0;
  std::size_t width = 0;
};

struct ReadOptions {
  std::string format;
  /// The file in a zip, and the sheet in a workbook.
  std::string member;
  std::string sheet;
  std::string encoding;
  std::optional<char> separator;
  std::optional<char> decimal_mark;
  TimeStyle time;
  /// The day that a file is for, where its rows have no year.
  std::optional<Date> file_date;
  /// The names of the columns of a delimited file that has no header.
  std::vector<std::string> header;
  std::vector<FixedField> fields;
  /// Rows that start with one of these are not data.
  std::vector<std::string> skip;

  /// Sets the one-word option that has this name in a spec. False if there is none.
  bool set(std::string_view name, std::string_view value);

  ReadOptions with(const std::map<std::string, std::string>& settings) const;

  bool skips(std::string_view start_of_row) const;
};

}  // namespace clearday
