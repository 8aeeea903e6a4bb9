// A list as a workbook.
#pragma once

#include <deque>

#include "core/file.h"
#include "core/listing.h"

namespace clearday {

/// Text is stored as text, so it is never run as a formula. A number with more digits than a spreadsheet keeps is too.
/// Rows that a sheet has no room for go on to the next.
class XlsxWriter {
 public:
  XlsxWriter(const Path& path, std::string sheet_name, std::vector<ListColumn> columns);

  void add(const TextRow& cells);
  /// The file appears now, whole.
  void finish();

 private:
  void start_sheet();
  void end_sheet();

  Path path_;
  std::string sheet_name_;
  std::vector<ListColumn> columns_;
  std::deque<File> sheets_;
  std::size_t rows_ = 0;
  std::string xml_;
};

}  // namespace clearday
