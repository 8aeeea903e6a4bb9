// PDF pages, through a module that is loaded on first use. Lengths are in points, from the top left of an A4 page.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file.h"
#include "core/time.h"

namespace clearday::pdf {

inline constexpr int page_width = 595;
inline constexpr int page_height = 842;

/// 0xRRGGBB.
using Colour = std::uint32_t;

struct Style {
  int size = 9;
  Colour colour = 0;
  bool bold = false;
};

enum class Align : std::uint8_t { left, right };

/// Plain text in any script. It wraps at `width`, but aligned right it is a figure, and is made to fit on one line.
struct Text {
  int x = 0;
  int baseline = 0;
  int width = 0;
  std::string text;
  Style style;
  Align align = Align::left;

  int line_height() const { return style.size * 7 / 5; }
};

struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  /// Zero for a hairline.
  int height = 0;
  Colour colour = 0;
};

struct Page {
  std::vector<Box> boxes;
  std::vector<Text> texts;
};

/// For one thread at a time.
struct Module {
  int (*count_lines)(const Text& text);
  /// The same arguments give the same bytes.
  void (*write)(std::span<const Page> pages, const std::string& title, Instant created, const Sink& sink);
};

const Module& module();

}  // namespace clearday::pdf
