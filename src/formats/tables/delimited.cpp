#include "formats/tables/delimited.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "core/text.h"
#include "formats/tables/tables.h"

namespace clearday {
namespace {

constexpr std::size_t head_bytes = std::size_t{64} << 10;

/// The whole rows of the start of a file, or of all of it.
RowBlock split_head(std::string_view head, bool is_whole, Dialect dialect, std::uint32_t first_line = 1) {
  RowBlock block;
  const std::span<char> text = block.text(head.size() + 1);
  head.copy(text.data(), head.size());
  text.back() = is_whole ? dialect.newline : ' ';
  block.split(frame({text.data(), text.size()}, dialect).size, dialect, first_line);
  return block;
}

/// Old Mac programs end lines with a carriage return alone. Quoted fields may hold either kind of line end.
char newline_of(std::string_view head) {
  const std::size_t rows_by_feeds = split_head(head, false, {',', '\n'}).rows().size();
  const std::size_t first = head.find_first_of("\r\n");
  const std::size_t after = head.find_first_not_of('\r', first);
  if (first == std::string_view::npos || !head.contains('\r')) return '\n';
  if (head[first] == '\r') return after != std::string_view::npos && head[after] == '\n' ? '\n' : '\r';
  return rows_by_feeds <= 1 && !head.contains("\r\n") ? '\r' : '\n';
}

class DelimitedTable final : public Table {
 public:
  DelimitedTable(Input text, const DelimitedLayout& layout)
      : Table(text.name, layout.cell_encoding),
        file_(text.file),
        bytes_(std::move(text.bytes)),
        block_bytes_(layout.block_bytes) {
    const std::string_view head = bytes_->peek(head_bytes);
    const bool is_whole = head.size() < head_bytes && bytes_->is_drained();
    dialect_.newline = newline_of(head);
    HeaderGuess best;
    for (const char separator : layout.separator ? std::string(1, *layout.separator) : ",;\t|") {
      const HeaderGuess guess =
          guess_header(split_head(head, is_whole, {separator, dialect_.newline}), layout.wanted_columns);
      if (!guess.beats(best)) continue;
      best = guess;
      dialect_.separator = separator;
    }
    if (best.width == 0) {
      throw Error(Code::bad_file, "{}: no header ends within the first {} KiB; look for a quote that is never closed",
                  name(), head_bytes >> 10);
    }

    std::vector<std::string> header = layout.header;
    std::uint32_t header_line = 0;
    std::size_t header_end = 0;
    if (header.empty()) {
      const RowBlock rows = split_head(head, is_whole, dialect_);
      const Row row = rows.rows()[best.row];
      header = header_at(rows, best.row, layout.wanted_columns, name());
      for (std::string& cell : header)
        cell = cell_encoding().empty() ? cell : CellDecoder(cell_encoding())(cell).value_or(cell);
      next_line_ = header_line = row.line;
      header_end = std::min(rows.end_of(row) + 1, head.size());
      const std::size_t start = best.row == 0 ? 0 : rows.end_of(rows.rows()[best.row - 1]) + 1;
      if (split_head(head.substr(start, header_end - start), true, dialect_).misquoted_line() != 0) {
        refuse(Code::bad_file, "text follows a closing quote in the header; close each quote that it opens");
      }
      next_line_ = 1 + static_cast<std::uint64_t>(std::ranges::count(head.substr(0, header_end), dialect_.newline));
    }
    dialect_.field_prefix = layout.field_prefix;
    RowBlock sample = split_head(head.substr(header_end), is_whole, dialect_, static_cast<std::uint32_t>(next_line_));
    bytes_->skip(header_end);
    // An unquoted separator could push an amount's decimals into a last column that nobody reads.
    if (std::ranges::contains(layout.wanted_columns, folded_name(header.back()), folded_name))
      allow_trailing_separator();
    // Where commas separate cells, 1.234 is not a thousand.
    const auto basis = dialect_.separator == ',' ? NumberStyle::Basis::observed : NumberStyle::Basis::assumed;
    describe(std::move(header), header_line, std::move(sample), {'.', basis});
  }

  bool next(RowBlock& block) override {
    std::unique_lock lock(mutex_);
    if (ended_) return false;
    const std::uint64_t first_line = next_line_;
    const std::size_t size = cut_block(block);
    lock.unlock();

    block.split(size, dialect_, static_cast<std::uint32_t>(first_line));
    return true;
  }

  std::vector<FileStretch> cut(std::uint64_t bytes) override {
    if (file_.empty()) return {};
    std::vector<FileStretch> stretches;
    RowBlock block;
    std::uint64_t read = 0;
    while (!ended_) {
      if (stretches.empty() || read - stretches.back().start >= bytes) stretches.emplace_back(read, read, next_line_);
      stretches.back().end = read += cut_block(block);
    }
    // The last block was given a newline. Counting from the end passes over the header and any byte-order mark.
    const std::uint64_t first_row = std::filesystem::file_size(file_) - --stretches.back().end;
    for (FileStretch& stretch : stretches)
      stretch = {stretch.start + first_row, stretch.end + first_row, stretch.first_line};
    return stretches;
  }

  void keep_to(const FileStretch& stretch) override {
    bytes_ = open_stretch(file_, stretch.start, stretch.end);
    next_line_ = stretch.first_line;
  }

 private:
  /// Reads whole rows into the block, keeps the start of the next one, and gives their size.
  std::size_t cut_block(RowBlock& block) {
    // A refusal ends the table for the other threads too.
    ended_ = true;
    std::size_t filled = carried_.size();
    for (std::size_t wanted = filled + block_bytes_;; wanted = std::min(2 * wanted, max_row_bytes)) {
      const std::span<char> text = block.text(std::max(wanted + 1, 2 * block_bytes_));
      carried_.copy(text.data(), carried_.size());
      carried_.clear();
      filled += bytes_->read(text.subspan(filled, wanted - filled));
      const bool last = bytes_->has_ended();
      if (last) text[filled++] = dialect_.newline;

      const Frame whole = frame({text.data(), filled}, dialect_);
      next_line_ += whole.newlines;
      if (last && whole.size < filled) refuse(Code::bad_file, "a quote opens in this row and never closes; close it");
      if (next_line_ > std::numeric_limits<std::uint32_t>::max()) {
        refuse(Code::over_limit, "the file has more lines than can be numbered; split it");
      }
      if (whole.size > 0) {
        carried_.assign(text.data() + whole.size, filled - whole.size);
        ended_ = last;
        return whole.size;
      }
      if (filled >= max_row_bytes) {
        refuse(Code::over_limit, fmt::format("the row is longer than {} MiB; look for a quote that is never closed",
                                             max_row_bytes >> 20));
      }
    }
  }

  [[noreturn]] void refuse(Code code, std::string_view why) const {
    throw Error(code, "{}:{}: {}", name(), next_line_, why);
  }

  Dialect dialect_;
  Path file_;

  std::mutex mutex_;
  std::unique_ptr<Bytes> bytes_;
  std::size_t block_bytes_;
  std::string carried_;
  std::uint64_t next_line_ = 1;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Table> open_delimited(Input text, const DelimitedLayout& layout) {
  return std::make_unique<DelimitedTable>(std::move(text), layout);
}

std::unique_ptr<Table> open_csv(Input text, const TableRequest& request) {
  return open_delimited(
      std::move(text),
      {.wanted_columns = request.needed, .separator = request.options.separator, .header = request.options.header});
}

}  // namespace clearday
