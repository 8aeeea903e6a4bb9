#include "formats/row_block.h"

#include <algorithm>
#include <limits>

#include "core/text.h"

namespace clearday {
namespace {

std::uint32_t as_line(std::uint64_t line) {
  if (line > std::numeric_limits<std::uint32_t>::max())
    throw Error(Code::over_limit, "a file has more lines than can be numbered; split it");
  return static_cast<std::uint32_t>(line);
}

}  // namespace

std::span<char> RowBlock::text(std::size_t size) {
  if (size > capacity_) {
    auto larger = std::make_unique<char[]>(margin + size + scanner_padding);
    std::copy_n(text_, capacity_, larger.get() + margin);
    buffer_ = std::move(larger);
    text_ = buffer_.get() + margin;
    capacity_ = size;
    // Sized for a text of nothing but newlines. Pages that are never written take no memory.
    auto ends = std::make_unique_for_overwrite<std::uint32_t[]>(size + scanner_padding);
    if (built_cells_ > 0) std::copy_n(cell_ends_.get(), built_cells_ + 1, ends.get());
    cell_ends_ = std::move(ends);
    record_ends_ = std::make_unique_for_overwrite<RecordEnd[]>(size + scanner_padding);
    doubled_quotes_ = std::make_unique<bool[]>((size / 64) + 1);
    cell_ends_[0] = ~std::uint32_t{0};
  }
  return {text_, size};
}

void RowBlock::split(std::size_t size, Dialect dialect, std::uint32_t first_line) {
  std::fill_n(doubled_quotes_.get(), (size / 64) + 1, false);
  const Index found = index({text_, size}, dialect, cell_ends_.get() + 1, record_ends_.get(), doubled_quotes_.get());
  opening_ = dialect.field_prefix != '\0' ? static_cast<unsigned char>(dialect.field_prefix) : int{'"'};
  ascii_ = found.ascii;
  bare_ = found.bare;
  has_doubled_quotes_ = found.has_doubled_quotes;
  columns_.reset();
  kept_.clear();

  rows_.resize(found.records);
  Row* kept = rows_.data();
  const Reader cells = reader();
  const std::uint32_t first_width = found.records > 0 ? record_ends_[0].fields : 0;
  bool even = true;
  RecordEnd previous{0, 0};
  for (const RecordEnd end : std::span(record_ends_.get(), found.records)) {
    const Row row{previous.fields, end.fields - previous.fields, first_line + previous.newlines};
    previous = end;
    if (cells.may_be_empty(row) && is_blank(row)) [[unlikely]] {
      continue;
    }
    *kept++ = row;
    even = even && row.width == first_width;
  }
  rows_.resize(static_cast<std::size_t>(kept - rows_.data()));
  common_width_ = even ? first_width : 0;

  const auto misquoted =
      std::ranges::lower_bound(rows_, found.text_after_quote, {}, [&](Row row) { return end_of(row); });
  misquoted_line_ = misquoted == rows_.end() ? 0 : misquoted->line;
}

// A column's cells are nearly all written alike, and checking for just that is quicker than `cell`.
template <bool Quoted, bool EndsWithCarriageReturn>
void RowBlock::cells_like(std::span<const Row> rows, Column column, std::string_view* out) const {
  const Reader cells = reader();
  for (const Row& row : rows) {
    const std::string_view raw = cells.raw(row, column);
    const char* begin = raw.begin() + (Quoted ? 1 : 0);
    const char* end = raw.end() - (Quoted ? 1 : 0) - (EndsWithCarriageReturn ? 1 : 0);
    const bool is_alike = begin < end && Reader::is_plain(*begin) && Reader::is_plain(end[-1]) &&
                          (!EndsWithCarriageReturn || raw.end()[-1] == '\r') &&
                          (!Quoted || (begin[-1] == '"' && *end == '"' && !cells.is_near_doubled_quotes(begin, end)));
    *out++ = is_alike ? std::string_view(begin, end) : unusual_cell(row, column);
  }
}

[[gnu::noinline]] std::string_view RowBlock::unusual_cell(const Row& row, Column column) const {
  return cell(row, column);
}

void RowBlock::cells(std::span<const Row> rows, Column column, std::string_view* out) const {
  if (columns_) {
    const std::span<const std::string_view> texts = columns_->texts(column);
    for (const Row& row : rows) *out++ = texts[row.first_cell];
    return;
  }
  const Reader cells = reader();
  if (rows.empty()) return;
  const std::string_view first = cells.raw(rows.front(), column);
  const bool ends_line = first.ends_with('\r');
  if (bare_ && column + 1 < common_width_) {
    for (const Row& row : rows) *out++ = cells.raw(row, column);
  } else if (opening_ == '"' && first.starts_with('"')) {
    ends_line ? cells_like<true, true>(rows, column, out) : cells_like<true, false>(rows, column, out);
  } else if (opening_ == '"') {
    ends_line ? cells_like<false, true>(rows, column, out) : cells_like<false, false>(rows, column, out);
  } else {
    for (const Row& row : rows) *out++ = cells.cell(row, column);
  }
}

bool RowBlock::is_blank(Row row) const {
  for (Column column = 0; column < row.width; ++column) {
    if (!cell(row, column).empty()) return false;
  }
  return true;
}

std::string_view RowBlock::cleaned(std::string_view raw) const {
  std::string_view text = trimmed(raw);
  if (text.empty() || text.front() != opening_) return text;
  if (opening_ != '"') return trimmed(text.substr(1));
  if (text.size() < 2 || !text.ends_with('"')) return text;
  text = text.substr(1, text.size() - 2);
  if (!text.contains('"')) return trimmed(text);

  std::string unescaped;
  for (std::size_t at = 0; at < text.size(); at += text.substr(at).starts_with("\"\"") ? 2U : 1U) unescaped += text[at];
  return trimmed(keep(unescaped));
}

std::string_view RowBlock::keep(std::string_view text) const {
  return std::string_view(kept_.emplace_back(margin, '\0').append(text).append(margin, '\0'))
      .substr(margin, text.size());
}

void RowBlock::borrow(std::shared_ptr<ColumnCells> columns, std::uint32_t width, std::uint64_t first_line) {
  clear();
  const std::uint32_t line_after = as_line(first_line + columns->rows());
  columns_ = std::move(columns);
  ascii_ = columns_->is_ascii();
  common_width_ = width;
  rows_.resize(line_after - first_line);
  for (std::uint32_t row = 0; row < rows_.size(); ++row)
    rows_[row] = {row, width, static_cast<std::uint32_t>(first_line + row)};
  if (columns_->may_have_blank_rows()) std::erase_if(rows_, [&](Row row) { return is_blank(row); });
}

void RowBlock::clear() {
  columns_.reset();
  rows_.clear();
  kept_.clear();
  built_bytes_ = built_cells_ = row_start_ = common_width_ = misquoted_line_ = 0;
  opening_ = no_opening;
  ascii_ = bare_ = true;
  has_doubled_quotes_ = false;
}

void RowBlock::add_cell(std::string_view text) {
  text = trimmed(text);
  if (text.size() > max_row_bytes || built_bytes_ > 2 * max_row_bytes) {
    throw Error(Code::over_limit, "a row is longer than {} MiB", max_row_bytes >> 20);
  }
  if (built_bytes_ + text.size() >= capacity_) this->text(2 * (built_bytes_ + text.size() + usual_block_bytes));
  std::ranges::copy(text, text_ + built_bytes_);
  built_bytes_ += text.size();
  text_[built_bytes_] = ',';
  cell_ends_[++built_cells_] = static_cast<std::uint32_t>(built_bytes_++);
  ascii_ = ascii_ && clearday::is_ascii(text);
}

void RowBlock::end_row(std::uint64_t line) {
  const Row row{std::exchange(row_start_, built_cells_), 0, as_line(line)};
  rows_.push_back({row.first_cell, built_cells_ - row.first_cell, row.line});
  if (is_blank(rows_.back())) {
    rows_.pop_back();
    return;
  }
  common_width_ = rows_.size() == 1 || common_width_ == rows_.back().width ? rows_.back().width : 0;
}

}  // namespace clearday
