#include "formats/row_block.h"

#include <algorithm>

#include "core/text.h"

namespace clearday {

std::span<char> RowBlock::text(std::size_t size) {
  if (size > capacity_) {
    auto larger = std::make_unique<char[]>(margin + size + scanner_padding);
    std::copy_n(text_, capacity_, larger.get() + margin);
    buffer_ = std::move(larger);
    text_ = buffer_.get() + margin;
    capacity_ = size;
    // Sized for a text of nothing but newlines. Pages that are never written take no memory.
    cell_ends_ = std::make_unique_for_overwrite<std::uint32_t[]>(size + scanner_padding);
    record_ends_ = std::make_unique_for_overwrite<RecordEnd[]>(size + scanner_padding);
    cell_ends_[0] = ~std::uint32_t{0};
  }
  return {text_, size};
}

void RowBlock::split(std::size_t size, Dialect dialect, std::uint32_t first_line) {
  const Index found = index({text_, size}, dialect, cell_ends_.get() + 1, record_ends_.get());
  opening_ = dialect.field_prefix != '\0' ? dialect.field_prefix : '"';
  ascii_ = found.ascii;
  has_doubled_quotes_ = found.has_doubled_quotes;
  unescaped_.clear();

  rows_.resize(found.records);
  std::size_t kept = 0;
  RecordEnd previous{0, 0};
  for (const RecordEnd end : std::span(record_ends_.get(), found.records)) {
    const Row row{previous.fields, end.fields - previous.fields, first_line + previous.newlines};
    rows_[kept] = row;
    kept += is_blank(row) ? 0U : 1U;
    previous = end;
  }
  rows_.resize(kept);

  const auto end_of = [&](Row row) { return std::size_t{cell_ends_[row.first_cell + row.width]}; };
  const auto misquoted = std::ranges::lower_bound(rows_, found.text_after_quote, {}, end_of);
  misquoted_line_ = misquoted == rows_.end() ? 0 : misquoted->line;
}

inline bool RowBlock::is_blank(Row row) const {
  for (Column column = 0; column < row.width; ++column) {
    if (!cell(row, column).empty()) return false;
  }
  return true;
}

std::string_view RowBlock::cleaned(std::string_view raw) const {
  std::string_view text = trimmed(raw);
  if (!text.starts_with(opening_)) return text;
  if (opening_ != '"') return trimmed(text.substr(1));
  if (text.size() < 2 || !text.ends_with('"')) return text;
  text = text.substr(1, text.size() - 2);
  if (!text.contains('"')) return trimmed(text);

  std::string& copy = unescaped_.emplace_back(margin, '\0');
  for (std::size_t at = 0; at < text.size(); at += text.substr(at).starts_with("\"\"") ? 2U : 1U) copy += text[at];
  copy.append(margin, '\0');
  return trimmed(std::string_view(copy).substr(margin, copy.size() - (2 * margin)));
}

}  // namespace clearday
