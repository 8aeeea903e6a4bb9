#include "formats/tables/built_table.h"

namespace clearday {

bool BuiltTable::fill(RowBlock& block) {
  block.clear();
  // A refusal ends the table for the other threads too.
  for (bool more = !std::exchange(ended_, true); more; more = add_rows(block)) {
    if (!block.is_full() && (block.rows().empty() || is_ready())) continue;
    ended_ = false;
    break;
  }
  return !ended_;
}

void BuiltTable::start(std::vector<std::string> header, NumberStyle usual, std::optional<RowBlock> first,
                       std::uint32_t header_line) {
  if (!first) fill(first.emplace());
  RowBlock sample;
  sample.clear();
  for (const Row row : first->rows()) {
    for (Column column = 0; column < row.width; ++column) sample.add_cell(first->cell(row, column));
    sample.end_row(row.line);
  }
  first_ = std::move(first);
  describe(std::move(header), header_line, std::move(sample), usual);
}

bool BuiltTable::next(RowBlock& block) {
  const std::scoped_lock lock(mutex_);
  if (first_) {
    block = *std::move(first_);
    first_.reset();
    return true;
  }
  return fill(block) || !block.rows().empty();
}

}  // namespace clearday
