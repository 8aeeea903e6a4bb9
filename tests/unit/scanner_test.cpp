// The scanner against Arrow's CSV reader, on every instruction set that this machine has.
#include <arrow/array.h>
#include <arrow/csv/api.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <hwy/targets.h>

#include "formats/tables/delimited.h"
#include "support.h"

namespace clearday::testing {
namespace {

using Grid = std::vector<std::vector<std::string>>;

struct Sample {
  std::string text;
  char separator = ',';
  std::vector<std::string> header;
  std::vector<std::uint32_t> lines;
};

std::string random_field(Random& random, char separator, bool plain) {
  const std::size_t size = random.one_in(20) ? random.below(300) : random.below(12);
  if (plain) return random.text("ab1-.", size);
  if (random.one_in(2)) return size == 0 ? "" : "x" + random.text("ab1 \"'`", size);
  std::string field = "\"";
  for (const char c : random.text(std::string("ab \"\n\r") + separator, size)) field.append(c == '"' ? 2 : 1, c);
  return field + (random.one_in(4) ? "é\"" : "\"");
}

Sample random_sample(Random& random) {
  Sample sample{.separator = random.pick({',', ';', '|'})};
  const std::string newline = random.pick({"\n", "\r\n"});
  const bool plain = random.one_in(4);
  const std::size_t width = 2 + random.below(30);
  for (std::size_t column = 0; column < width; ++column) {
    sample.header.push_back("c" + std::to_string(column));
    sample.text += sample.header.back() + (column + 1 < width ? std::string(1, sample.separator) : newline);
  }
  for (std::size_t rows = 1 + random.below(60); rows > 0; --rows) {
    sample.lines.push_back(static_cast<std::uint32_t>(1 + std::ranges::count(sample.text, '\n')));
    const std::size_t filled = random.below(width);
    for (std::size_t column = 0; column < width; ++column) {
      sample.text += column == filled ? "id" : random_field(random, sample.separator, plain);
      if (column + 1 < width) sample.text += sample.separator;
    }
    if (rows > 1 || random.one_in(2)) sample.text += newline;
  }
  return sample;
}

Grid read_with_arrow(const Sample& sample) {
  auto parse = arrow::csv::ParseOptions::Defaults();
  parse.delimiter = sample.separator;
  parse.newlines_in_values = true;
  auto convert = arrow::csv::ConvertOptions::Defaults();
  for (const std::string& name : sample.header) convert.column_types[name] = arrow::utf8();
  const auto input = std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(sample.text));
  const auto reader = arrow::csv::TableReader::Make(arrow::io::default_io_context(), input,
                                                    arrow::csv::ReadOptions::Defaults(), parse, convert);
  const auto table = reader.ValueOrDie()->Read().ValueOrDie()->CombineChunks().ValueOrDie();

  Grid grid(static_cast<std::size_t>(table->num_rows()));
  for (const auto& column : table->columns()) {
    const auto& cells = dynamic_cast<const arrow::StringArray&>(*column->chunk(0));
    for (std::size_t row = 0; row < grid.size(); ++row) {
      // Clearday trims every cell.
      std::string cell = cells.GetString(static_cast<std::int64_t>(row));
      cell.erase(cell.find_last_not_of(" \r\n") + 1);
      grid[row].push_back(cell.erase(0, cell.find_first_not_of(" \r\n")));
    }
  }
  return grid;
}

void expect_same_as_arrow(const Sample& sample, const Grid& expected, const Path& path, std::size_t block_bytes) {
  SCOPED_TRACE("blocks of " + std::to_string(block_bytes));
  const auto table = open_delimited(open_input(path), {.wanted_columns = sample.header, .block_bytes = block_bytes});
  Grid by_cell;
  Grid by_column;
  std::vector<std::uint32_t> lines;
  for (RowBlock block; table->next(block);) {
    EXPECT_EQ(block.misquoted_line(), 0U);
    for (const Row row : block.rows()) {
      by_cell.push_back(cells_of(block, row));
      lines.push_back(row.line);
    }
    const std::size_t first = by_column.size();
    by_column.resize(by_cell.size());
    std::vector<std::string_view> cells(block.rows().size());
    for (Column column = 0; column < sample.header.size(); ++column) {
      block.cells(block.rows(), column, cells.data());
      for (std::size_t row = 0; row < cells.size(); ++row) by_column[first + row].emplace_back(cells[row]);
    }
  }
  EXPECT_EQ(by_cell, expected);
  EXPECT_EQ(by_column, expected);
  EXPECT_EQ(lines, sample.lines);
}

TEST(Scanner, ReadsWhatArrowReadsWhereverBlocksAreCut) {
  const TemporaryFolder folder;
  const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
    Random random(seed);
    const Sample sample = random_sample(random);
    const Grid expected = read_with_arrow(sample);
    const Path path = folder.write("sample.csv", sample.text);
    for (const std::int64_t target : targets) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      for (const std::size_t block_bytes : {1 + random.below(63), 64 + random.below(600), std::size_t{1} << 17}) {
        expect_same_as_arrow(sample, expected, path, block_bytes);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Scanner, FindsTextAfterAClosingQuoteAtAnyOffset) {
  const TemporaryFolder folder;
  for (std::size_t padding = 0; padding < 140; ++padding) {
    const Path path = folder.write("sample.csv", "a,b\n1,\"ok\" \n" + std::string(padding, 'x') + ",\"5\" disk\n3,4\n");
    RowBlock block;
    ASSERT_TRUE(open_delimited(open_input(path), {})->next(block));
    EXPECT_EQ(block.misquoted_line(), 3U) << padding;
  }
}

}  // namespace
}  // namespace clearday::testing
