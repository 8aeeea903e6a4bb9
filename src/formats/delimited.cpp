#include "formats/delimited.h"

#include <algorithm>
#include <limits>
#include <mutex>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::size_t head_bytes = std::size_t{64} << 10;

/// The whole rows of `head`, which is all of the file if it is short.
RowBlock split_head(std::string_view head, Dialect dialect) {
  RowBlock block;
  const std::span<char> text = block.text(head.size() + 1);
  head.copy(text.data(), head.size());
  text.back() = head.size() < head_bytes ? dialect.newline : ' ';
  block.split(frame({text.data(), text.size()}, dialect).size, dialect, 1);
  return block;
}

/// Old Mac programs end lines with a carriage return alone, though a quoted field may still hold a line feed.
char newline_of(std::string_view head) {
  const std::size_t first = head.find_first_of("\r\n");
  const std::size_t after = head.find_first_not_of('\r', first);
  return first == std::string_view::npos || (after != std::string_view::npos && head[after] == '\n') ? '\n' : '\r';
}

class DelimitedTable final : public Table {
 public:
  DelimitedTable(Input text, const DelimitedLayout& layout)
      : Table(text.name), bytes_(std::move(text.bytes)), block_bytes_(layout.block_bytes) {
    const std::string_view head = bytes_->peek(head_bytes);
    if (trimmed(head).empty()) {
      throw Error(Code::bad_file, "{} is empty; a file with no rows still needs its header", name());
    }
    dialect_.newline = newline_of(head);
    HeaderGuess best;
    for (const char separator : layout.separator ? std::string(1, *layout.separator) : ",;\t|") {
      const HeaderGuess guess = guess_header(split_head(head, {separator, dialect_.newline}), layout.wanted_columns);
      if (!guess.beats(best)) continue;
      best = guess;
      dialect_.separator = separator;
    }
    if (best.width == 0) {
      throw Error(Code::bad_file, "{}: no header ends within the first {} KiB; look for a quote that is never closed",
                  name(), head_bytes >> 10);
    }

    RowBlock sample = split_head(head, dialect_);
    header_line_ = sample.rows()[best.row].line;
    std::vector<std::string> header = cells_of(sample, sample.rows()[best.row]);
    dialect_.field_prefix = layout.field_prefix;
    if (layout.field_prefix != '\0') sample = split_head(head, dialect_);
    drop_through_header(sample);
    // Where commas separate cells, 1.234 is not a thousand.
    const auto basis = dialect_.separator == ',' ? NumberStyle::Basis::observed : NumberStyle::Basis::assumed;
    describe(std::move(header), header_line_, std::move(sample), {'.', basis});
  }

  bool next(RowBlock& block) override {
    std::unique_lock lock(mutex_);
    if (ended_) return false;
    const std::uint64_t first_line = next_line_;
    const std::size_t size = cut_block(block);
    lock.unlock();

    block.split(size, dialect_, static_cast<std::uint32_t>(first_line));
    if (first_line <= header_line_) drop_through_header(block);
    return true;
  }

 private:
  void drop_through_header(RowBlock& block) const {
    std::erase_if(block.rows(), [&](Row row) { return row.line <= header_line_; });
  }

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
      const bool last = filled < wanted;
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
  std::uint32_t header_line_ = 0;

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

}  // namespace clearday
