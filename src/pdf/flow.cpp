#include "pdf/flow.h"

#include <ranges>

#include "core/text.h"

namespace clearday::pdf {
namespace {

constexpr int bottom = page_height - 60;
constexpr int padding = 4;
constexpr Colour panel = 0xf1f5f9;
constexpr Colour highlight = 0xfff6dd;

int height_of(const Text& text) {
  // No letter is wider than it is high, so short text needs no measuring.
  const bool is_short = std::ssize(text.text) * text.style.size <= text.width || text.align == Align::right;
  return (is_short ? 1 : module().count_lines(text)) * text.line_height();
}

}  // namespace

void Flow::new_page() {
  pages_.emplace_back().boxes.push_back({0, 0, page_width, 6, accent});
  y_ = margin;
  if (columns_.empty()) return;
  paragraph(continued_, {9, grey});
  gap(padding);
  table_head();
}

void Flow::keep_room(int height) {
  if (y_ + height > bottom) new_page();
}

void Flow::paragraph(std::string text, Style style) {
  Text placed{margin, 0, width, std::move(text), style};
  const int height = height_of(placed);
  keep_room(height);
  placed.baseline = y_ + style.size;
  pages_.back().texts.push_back(std::move(placed));
  y_ += height;
}

void Flow::beside(std::string text, Style style) {
  std::vector<Text>& texts = pages_.back().texts;
  texts.push_back({margin + (width / 2), texts.back().baseline, width / 2, std::move(text), style, Align::right});
}

void Flow::notice(std::string text) {
  constexpr int inset = 8;
  Text placed{margin + inset, 0, width - (2 * inset), std::move(text), {9, ink}};
  const int height = height_of(placed) + (2 * inset);
  keep_room(height);
  placed.baseline = y_ + inset + placed.style.size;
  pages_.back().boxes.push_back({margin, y_, width, height, highlight});
  pages_.back().texts.push_back(std::move(placed));
  y_ += height;
}

void Flow::figures(const std::vector<std::pair<std::string, std::string>>& items) {
  constexpr int height = 50;
  constexpr int inset = 10;
  keep_room(height);
  Page& page = pages_.back();
  page.boxes.push_back({margin, y_, width, height, panel});
  const int each = width / static_cast<int>(items.size());
  int x = margin;
  for (const auto& [label, figure] : items) {
    const Colour colour = &label == &items.back().first ? accent : ink;
    page.texts.push_back({x, y_ + 18, each - inset, label, {8, grey}, Align::right});
    page.texts.push_back({x + inset, y_ + 37, each - (2 * inset), figure, {13, colour, true}, Align::right});
    x += each;
  }
  y_ += height;
}

void Flow::table(std::vector<TableColumn> columns, std::string continued) {
  end_table();
  keep_room(60);
  columns_ = std::move(columns);
  continued_ = std::move(continued);
  table_head();
}

void Flow::table_head() {
  int x = margin;
  for (const TableColumn& column : columns_) {
    pages_.back().texts.push_back(
        {x + padding, y_ + 10, column.width - (2 * padding), column.title, {8, grey, true}, column.align});
    x += column.width;
  }
  y_ += 15;
  pages_.back().boxes.push_back({margin, y_, width, 0, grey});
}

void Flow::row(const std::vector<Cell>& cells, bool bold, bool marked) {
  std::vector<Text> texts;
  int height = 0;
  int x = margin;
  for (const auto [column, cell] : std::views::zip(columns_, cells)) {
    int used = padding;
    const auto place = [&](const std::string& text, Style style) {
      if (text.empty()) return;
      used += height_of(
          texts.emplace_back(x + padding, used + style.size, column.width - (2 * padding), text, style, column.align));
    };
    place(cell.text, {8, ink, bold});
    for (const std::string& note : cell.notes) place(note, {7, grey});
    height = std::max(height, used + padding);
    x += column.width;
  }
  keep_room(height);
  Page& page = pages_.back();
  for (Text& text : texts) text.baseline += y_;
  page.texts.append_range(texts | std::views::as_rvalue);
  if (marked) page.boxes.push_back({margin, y_ + 1, width, height - 1, highlight});
  y_ += height;
  page.boxes.push_back({margin, y_, width, 0, rule});
}

std::vector<Page> Flow::finish(const std::string& footer) && {
  for (const auto [index, page] : std::views::enumerate(pages_)) {
    page.texts.push_back({margin, bottom + 30, width - 90, footer, {7, grey}});
    page.texts.push_back(
        {margin, bottom + 30, width, fmt::format("Page {} of {}", index + 1, pages_.size()), {7, grey}, Align::right});
  }
  return std::move(pages_);
}

}  // namespace clearday::pdf
