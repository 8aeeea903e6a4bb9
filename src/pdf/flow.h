// Lays out headings and tables from the top of a page down, and starts new pages as they fill.
#pragma once

#include <string>
#include <vector>

#include "pdf/pdf.h"

namespace clearday::pdf {

inline constexpr Colour ink = 0x1b2430;
inline constexpr Colour grey = 0x667085;
inline constexpr Colour accent = 0x0f4c81;
inline constexpr Colour rule = 0xd5dae1;

struct TableColumn {
  std::string title;
  int width = 0;
  Align align = Align::left;
};

struct Cell {
  std::string text;
  /// Smaller lines under the text.
  std::vector<std::string> notes;
};

class Flow {
 public:
  static constexpr int margin = 48;
  static constexpr int width = page_width - (2 * margin);

  Flow() { new_page(); }

  void paragraph(std::string text, Style style);
  /// On the last line of the paragraph before.
  void beside(std::string text, Style style);
  void gap(int height) { y_ += height; }
  /// Starts a page unless this much fits.
  void keep_room(int height);

  /// A paragraph on a tinted ground.
  void notice(std::string text);
  /// Labels, each with a large figure under it, across the page.
  void figures(const std::vector<std::pair<std::string, std::string>>& items);

  /// Its head comes again on each page, under `continued`, until the next table.
  void table(std::vector<TableColumn> columns, std::string continued);
  void row(const std::vector<Cell>& cells, bool bold = false, bool marked = false);
  void end_table() { columns_.clear(); }

  /// Puts `footer` and a number on each page.
  std::vector<Page> finish(const std::string& footer) &&;

 private:
  void new_page();
  void table_head();

  std::vector<Page> pages_;
  int y_ = 0;
  std::vector<TableColumn> columns_;
  std::string continued_;
};

}  // namespace clearday::pdf
