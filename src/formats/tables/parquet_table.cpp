// A Parquet file. A row's number, from 1, stands for its line.
#include "formats/tables/built_table.h"
#include "formats/tables/tables.h"
#include "parquet/parquet.h"

namespace clearday {
namespace {

class ParquetTable final : public BuiltTable {
 public:
  ParquetTable(Input input, const TableRequest& request)
      : BuiltTable(input.name),
        reader_(parquet_module().open(std::move(input).into_file(), name(), Code::bad_file,
                                      [&](std::string_view column) { return request.wants(column); })) {
    std::vector<std::string> header;
    for (const ParquetReader::ColumnFacts& column : reader_->columns()) {
      if (!column.why_unreadable.empty()) bar(static_cast<Column>(header.size()), column.why_unreadable);
      header.push_back(column.name);
    }
    start(std::move(header));
  }

 private:
  bool add_rows(RowBlock& block) override {
    return reader_->read([&](std::span<const std::string> cells) {
      for (const std::string& cell : cells) block.add_cell(cell);
      block.end_row(++rows_);
    });
  }

  std::unique_ptr<ParquetReader> reader_;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Table> open_parquet(Input input, const TableRequest& request) {
  return std::make_unique<ParquetTable>(std::move(input), request);
}

}  // namespace clearday
