// A run of rows of text cells, as one thread works on it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/column_cells.h"
#include "formats/tables/scanner.h"

namespace clearday {

inline constexpr std::size_t max_row_bytes = std::size_t{16} << 20;

/// Small enough that a block and its index stay in a core's own cache.
inline constexpr std::size_t usual_block_bytes = std::size_t{128} << 10;

/// No text, but readable beyond its ends as a cell is.
inline constexpr std::array<char, 128> zero_bytes{};
inline constexpr std::string_view empty_cell{zero_bytes.data() + 64, 0};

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

  /// The other way to fill it: `clear`, and then each row's cells followed by `end_row`.
  void clear();
  void add_cell(std::string_view text);
  void end_row(std::uint64_t line);
  bool is_full() const { return built_bytes_ >= usual_block_bytes; }

  /// The third way. A row's `first_cell` is then its position among the columns' values.
  void borrow(std::shared_ptr<ColumnCells> columns, std::uint32_t width, std::uint64_t first_line);
  /// Null unless it has borrowed them.
  ColumnCells* columns() const { return columns_.get(); }

  std::vector<Row>& rows() { return rows_; }
  const std::vector<Row>& rows() const { return rows_; }

  /// Unquoted and trimmed. Valid until the next `split`.
  std::string_view cell(Row row, Column column) const {
    if (columns_) [[unlikely]] {
      return columns_->texts(column)[row.first_cell];
    }
    return reader().cell(row, column);
  }

  /// The same for one column of many rows, and faster.
  void cells(std::span<const Row> rows, Column column, std::string_view* out) const;

  /// The offset of the newline that ends a row of split text.
  std::size_t end_of(Row row) const { return cell_ends_[row.first_cell + row.width]; }

  /// The width of every row, or zero if they differ.
  std::uint32_t common_width() const { return common_width_; }

  /// A copy that lives as long as the cells do, and may be read beyond its ends as they may.
  std::string_view keep(std::string_view text) const;

  bool is_ascii() const { return ascii_; }

  /// The first row with text after a closing quote, which puts the row's bounds in doubt; or zero.
  std::uint32_t misquoted_line() const { return misquoted_line_; }

 private:
  static constexpr std::size_t margin = 64;
  static constexpr int no_opening = 256;

  /// A copy of what `cell` needs, which a loop can keep in registers.
  struct Reader {
    const RowBlock& block;
    const char* text;
    const std::uint32_t* cell_ends;
    int opening;
    /// Null if there are none.
    const bool* doubled_quotes;

    static bool is_plain(char c) { return static_cast<signed char>(c) > '"'; }

    std::string_view raw(const Row& row, Column column) const {
      const std::uint32_t* ends = cell_ends + column + row.first_cell;
      const std::uint32_t begin = ends[0] + 1U;
      return {text + begin, ends[1] - begin};
    }

    bool is_near_doubled_quotes(const char* begin, const char* end) const {
      return doubled_quotes != nullptr &&
             (end - begin > 64 || doubled_quotes[(begin - text) >> 6] || doubled_quotes[(end - text) >> 6]);
    }

    /// False if the row's first cell plainly has something in it.
    bool may_be_empty(const Row& row) const {
      const std::string_view first = raw(row, 0);
      return first.size() < 2 || !is_plain(first[1]);
    }

    [[gnu::always_inline]] std::string_view cell(const Row& row, Column column) const {
      const std::string_view raw = this->raw(row, column);
      const char* begin = raw.begin();
      const char* end = raw.end();
      if (is_plain(*begin) && is_plain(end[-1]) && *begin != opening) return raw;

      // Line ends, quotes and prefixes are taken off here so that files with them stay on the fast path.
      end -= end[-1] == '\r' ? 1 : 0;
      if (*begin == opening) {
        ++begin;
        if (opening == '"') {
          --end;
          if (*end != '"' || (is_near_doubled_quotes(begin, end) && std::string_view(begin, end).contains('"')))
            return block.cleaned(raw);
        }
      }
      if (begin == end || (begin < end && is_plain(*begin) && is_plain(end[-1]))) return {begin, end};
      return block.cleaned(raw);
    }
  };

  Reader reader() const {
    return {*this, text_, cell_ends_.get(), opening_, has_doubled_quotes_ ? doubled_quotes_.get() : nullptr};
  }
  template <bool Quoted, bool EndsWithCarriageReturn>
  void cells_like(std::span<const Row> rows, Column column, std::string_view* out) const;
  std::string_view unusual_cell(const Row& row, Column column) const;
  std::string_view cleaned(std::string_view raw) const;
  bool is_blank(Row row) const;

  std::shared_ptr<ColumnCells> columns_;
  std::unique_ptr<char[]> buffer_;
  char* text_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t built_bytes_ = 0;
  std::uint32_t built_cells_ = 0;
  std::uint32_t row_start_ = 0;
  /// Starts with -1, the end of the cell before the first.
  std::unique_ptr<std::uint32_t[]> cell_ends_;
  std::unique_ptr<RecordEnd[]> record_ends_;
  std::unique_ptr<bool[]> doubled_quotes_;
  std::vector<Row> rows_;
  mutable std::deque<std::string> kept_;
  /// What may stand before a cell's text.
  int opening_ = '"';
  bool ascii_ = true;
  /// See Index. A row's last cell may still need cleaning.
  bool bare_ = false;
  bool has_doubled_quotes_ = false;
  std::uint32_t common_width_ = 0;
  std::uint32_t misquoted_line_ = 0;
};

}  // namespace clearday
