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
      header.push_back(column.name);
    }
    RowBlock sample;
    fill(sample, first_, 0);
    describe(std::move(header), 1, std::move(sample), {});
  }

  bool next(RowBlock& block) override {
    std::unique_lock lock(mutex_);
    // A refusal ends the table for the other threads too.
    if (std::exchange(ended_, true)) return false;
    const ArrowReader::Slice slice = rows_ == 0 ? std::move(first_) : reader_->next();
    if (slice.rows == 0) return false;
    ended_ = false;
    const std::uint64_t before = std::exchange(rows_, rows_ + slice.rows);
    lock.unlock();
    fill(block, slice, before);
    return true;
  }

 private:
  static void fill(RowBlock& block, const ArrowReader::Slice& slice, std::uint64_t line) {
    block.clear();
    if (slice.rows == 0) return;
    slice.read([&](std::span<const std::string_view> cells) {
      for (const std::string_view cell : cells) block.add_cell(cell);
      block.end_row(++line);
    });
  }

  std::mutex mutex_;
  std::unique_ptr<ArrowReader> reader_;
  ArrowReader::Slice first_;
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
