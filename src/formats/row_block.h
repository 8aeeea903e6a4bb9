// A run of rows of text cells, as one thread works on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/scanner.h"

namespace clearday {

/// A cell's position in its row, from 0.
using Column = std::uint32_t;

struct Row {
  std::uint32_t first_cell;
  std::uint32_t width;
  /// The line of the file on which the row starts, from 1.
  std::uint32_t line;
};

/// Every cell that it gives out may be read up to 64 bytes beyond either end, for word-at-a-time parsing.
class RowBlock {
 public:
  /// Room for `size` bytes of text, keeping what is there.
  std::span<char> text(std::size_t size);

  /// Splits the first `size` bytes of the text, which end with a newline. Rows with only empty cells are left out.
  void split(std::size_t size, Dialect dialect, std::uint32_t first_line);

  std::vector<Row>& rows() { return rows_; }
  const std::vector<Row>& rows() const { return rows_; }

  /// Unquoted and trimmed. Valid until the next `split`.
  std::string_view cell(Row row, Column column) const {
    const std::uint32_t* ends = cell_ends_.get() + row.first_cell + column;
    const std::string_view raw(text_ + (ends[0] + 1U), text_ + ends[1]);
    // Line ends, quotes and prefixes are taken off here so that files with them stay on the fast path.
    const char* begin = raw.begin();
    const char* end = raw.end();
    end -= end[-1] == '\r' ? 1 : 0;
    if (*begin == opening_) {
      ++begin;
      if (opening_ == '"' && (*--end != '"' || (has_doubled_quotes_ && has_quote(begin, end)))) return cleaned(raw);
    }
    if (begin < end && is_plain(*begin) && is_plain(end[-1])) [[likely]] {
      return {begin, end};
    }
    return cleaned(raw);
  }

  bool is_ascii() const { return ascii_; }

  /// The first row with text after a closing quote, which puts the row's bounds in doubt; or zero.
  std::uint32_t misquoted_line() const { return misquoted_line_; }

 private:
  static constexpr std::size_t margin = 64;

  static bool is_plain(char c) { return static_cast<signed char>(c) > '"'; }
  static bool has_quote(const char* begin, const char* end) { return std::string_view(begin, end).contains('"'); }
  std::string_view cleaned(std::string_view raw) const;
  bool is_blank(Row row) const;

  std::unique_ptr<char[]> buffer_;
  char* text_ = nullptr;
  std::size_t capacity_ = 0;
  /// Starts with -1, the end of the cell before the first.
  std::unique_ptr<std::uint32_t[]> cell_ends_;
  std::unique_ptr<RecordEnd[]> record_ends_;
  std::vector<Row> rows_;
  mutable std::deque<std::string> unescaped_;
  char opening_ = '"';
  bool ascii_ = true;
  bool has_doubled_quotes_ = false;
  std::uint32_t misquoted_line_ = 0;
};

}  // namespace clearday
