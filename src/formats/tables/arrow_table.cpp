// A Parquet file or an Arrow stream. A row's number, from 1, stands for its line.
#include "formats/tables/tables.h"
#include "parquet/parquet.h"

namespace clearday {
namespace {

class ArrowTable final : public Table {
 public:
  ArrowTable(std::string name, std::unique_ptr<ArrowReader> reader)
      : Table(std::move(name)), reader_(std::move(reader)), first_(reader_->next()) {
    std::vector<std::string> header;
    for (const ArrowReader::ColumnFacts& column : reader_->columns()) {
      if (!column.why_unreadable.empty()) bar(static_cast<Column>(header.size()), column.why_unreadable);
      if (column.is_typed) mark_as_typed(static_cast<Column>(header.size()));
      header.push_back(column.name);
    }
    RowBlock sample;
    // Threads share the sample, so its texts are made now.
    sample.clear();
    for (std::size_t row = 0; first_ && row < first_->rows(); ++row) {
      for (std::size_t column = 0; column < header.size(); ++column) sample.add_cell(first_->texts(column)[row]);
      sample.end_row(row + 1);
    }
    describe(std::move(header), 1, std::move(sample), {});
  }

  bool next(RowBlock& block) override {
    std::unique_lock lock(mutex_);
    // A refusal ends the table for the other threads too.
    if (std::exchange(ended_, true)) return false;
    std::shared_ptr<ColumnCells> slice = rows_ == 0 ? std::move(first_) : reader_->next();
    if (!slice) return false;
    const std::uint64_t first_line = std::exchange(rows_, rows_ + slice->rows()) + 1;
    ended_ = false;
    lock.unlock();
    block.borrow(std::move(slice), static_cast<std::uint32_t>(header().size()), first_line);
    return true;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<ArrowReader> reader_;
  std::shared_ptr<ColumnCells> first_;
  std::uint64_t rows_ = 0;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Table> open_parquet(Input input, const TableRequest& request) {
  const std::string name = input.name;
  return std::make_unique<ArrowTable>(name, parquet_module().open(std::move(input).into_file(), name, Code::bad_file,
                                                                  std::bind_front(&TableRequest::wants, &request)));
}

std::unique_ptr<Table> open_arrow(ArrowArrayStream& stream, const std::string& name, const TableRequest& request) {
  return std::make_unique<ArrowTable>(
      name, parquet_module().open(stream, name, std::bind_front(&TableRequest::wants, &request)));
}

}  // namespace clearday
