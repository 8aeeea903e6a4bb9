#include "parquet/module.h"

#include <arrow/array.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <numeric>

#include "core/text.h"
#include "parquet/module_cells.h"
#include "parquet/parquet.h"

namespace clearday {
namespace {

class Reader final : public ParquetReader {
 public:
  Reader(const File& file, const std::string& name, Code code, const std::function<bool(std::string_view)>& wanted)
      : checked_(name, code) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    properties.enable_buffered_stream();
    parquet::ArrowReaderProperties arrow_properties;
    arrow_properties.set_batch_size(rows_per_batch);
    arrow_properties.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    checked_(builder.Open(checked_(arrow::io::ReadableFile::Open(file.duplicate())), properties));
    file_ = checked_(builder.properties(arrow_properties)->Build());

    std::vector<int> leaves;
    for (const parquet::arrow::SchemaField& column : file_->manifest().schema_fields) {
      const std::string& column_name = column.field->name();
      columns_.push_back(
          {column_name, wanted(column_name) ? why_unreadable(*column.field->type()) : "was not asked for"});
      if (columns_.back().why_unreadable.empty()) leaves.push_back(column.column_index);
    }
    std::vector<int> groups(static_cast<std::size_t>(file_->num_row_groups()));
    std::ranges::iota(groups, 0);
    if (!leaves.empty()) batches_ = checked_(file_->GetRecordBatchReader(groups, leaves));
  }

  const std::vector<ColumnFacts>& columns() const override { return columns_; }

  bool read(const std::function<void(std::span<const std::string>)>& take) override {
    const std::shared_ptr<arrow::RecordBatch> batch = batches_ ? checked_(batches_->Next()) : nullptr;
    if (!batch) return false;
    checked_(batch->ValidateFull());
    const arrow::ArrayVector& arrays = batch->columns();
    std::vector<std::string> cells(columns_.size());
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      auto array = arrays.begin();
      for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column].clear();
        if (columns_[column].why_unreadable.empty()) append_cell(cells[column], **array++, row);
      }
      take(cells);
    }
    return true;
  }

 private:
  static constexpr std::int64_t rows_per_batch = 2048;

  Checked checked_;
  std::vector<ColumnFacts> columns_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

class Module final : public ParquetModule {
 public:
  std::unique_ptr<SqlSession> open_sql(std::uint64_t most_memory_bytes) const override {
    return make_sql_session(most_memory_bytes);
  }
  void serve_sql(std::uint64_t most_memory_bytes) const override { run_sql_engine(most_memory_bytes); }
  std::unique_ptr<ParquetColumnWriter> write_columns(Sink sink) const override {
    return make_column_writer(std::move(sink));
  }
  std::unique_ptr<ParquetColumnReader> open_columns(const Path& path) const override {
    return make_column_reader(path);
  }
  std::unique_ptr<ParquetReader> open(const File& file, const std::string& name, Code code,
                                      const std::function<bool(std::string_view)>& wanted) const override {
    return std::make_unique<Reader>(file, name, code, wanted);
  }
};

}  // namespace
}  // namespace clearday

extern "C" const void* clearday_parquet_module() {
  static const clearday::Module module;
  return static_cast<const clearday::ParquetModule*>(&module);
}
