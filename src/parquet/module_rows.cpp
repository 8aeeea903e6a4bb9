// Users' Parquet files and Arrow streams, a slice of rows at a time.
#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <numeric>
#include <ranges>

#include "parquet/module.h"
#include "parquet/module_cells.h"

namespace clearday {
namespace {

constexpr std::int64_t rows_per_slice = 2048;

bool is_typed(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY)
    return is_typed(*static_cast<const arrow::DictionaryType&>(type).value_type());
  return arrow::is_decimal(type.id()) || arrow::is_temporal(type.id());
}

class BatchReader : public ArrowReader {
 public:
  const std::vector<ColumnFacts>& columns() const final { return columns_; }

  std::shared_ptr<ColumnCells> next() final {
    while (next_row_ == rows_) {
      const std::shared_ptr<arrow::RecordBatch> batch = next_batch();
      if (!batch) return {};
      arrays_.clear();
      int position = 0;
      for (const ColumnFacts& column : columns_) {
        arrays_.push_back(column.why_unreadable.empty() ? batch->column(position++) : nullptr);
        // A count that is not known is worked out once, and kept.
        if (arrays_.back()) std::ignore = arrays_.back()->null_count();
      }
      next_row_ = 0;
      rows_ = batch->num_rows();
    }
    const std::int64_t first = std::exchange(next_row_, std::min(rows_, next_row_ + rows_per_slice));
    return slice_of(arrays_, first, next_row_);
  }

 protected:
  /// Says whether it is to be read.
  bool add_column(const arrow::Field& field, const ParquetModule::Wanted& wanted) {
    columns_.push_back({field.name(), wanted(field.name()) ? why_unreadable(*field.type()) : "was not asked for",
                        is_typed(*field.type())});
    return columns_.back().why_unreadable.empty();
  }

 private:
  /// With only the columns that are read. Null at the end.
  virtual std::shared_ptr<arrow::RecordBatch> next_batch() = 0;

  std::vector<ColumnFacts> columns_;
  arrow::ArrayVector arrays_;
  std::int64_t next_row_ = 0;
  std::int64_t rows_ = 0;
};

class FileReader final : public BatchReader {
 public:
  FileReader(const File& file, const std::string& name, Code code, const ParquetModule::Wanted& wanted)
      : checked_(name, code) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    properties.enable_buffered_stream();
    parquet::ArrowReaderProperties arrow_properties;
    arrow_properties.set_batch_size(rows_per_slice);
    arrow_properties.set_pre_buffer(false);
    parquet::arrow::FileReaderBuilder builder;
    checked_(builder.Open(checked_(arrow::io::ReadableFile::Open(file.duplicate())), properties));
    file_ = checked_(builder.properties(arrow_properties)->Build());

    std::vector<int> leaves;
    for (const parquet::arrow::SchemaField& column : file_->manifest().schema_fields) {
      if (add_column(*column.field, wanted)) leaves.push_back(column.column_index);
    }
    std::vector<int> groups(static_cast<std::size_t>(file_->num_row_groups()));
    std::ranges::iota(groups, 0);
    if (!leaves.empty()) batches_ = checked_(file_->GetRecordBatchReader(groups, leaves));
  }

 private:
  std::shared_ptr<arrow::RecordBatch> next_batch() override {
    std::shared_ptr<arrow::RecordBatch> batch = batches_ ? checked_(batches_->Next()) : nullptr;
    if (batch) checked_(batch->ValidateFull());
    return batch;
  }

  Checked checked_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

class StreamReader final : public BatchReader {
 public:
  StreamReader(ArrowArrayStream& stream, const std::string& name, const ParquetModule::Wanted& wanted)
      : checked_(name, Code::bad_file, "the Arrow stream"),
        batches_(checked_(arrow::ImportRecordBatchReader(&stream))) {
    for (int column = 0; column < batches_->schema()->num_fields(); ++column) {
      if (add_column(*batches_->schema()->field(column), wanted)) read_.push_back(column);
    }
  }

 private:
  std::shared_ptr<arrow::RecordBatch> next_batch() override {
    const std::shared_ptr<arrow::RecordBatch> batch = checked_(batches_->Next());
    return batch ? checked_(batch->SelectColumns(read_)) : nullptr;
  }

  Checked checked_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::vector<int> read_;
};

}  // namespace

std::unique_ptr<ArrowReader> make_file_reader(const File& file, const std::string& name, Code code,
                                              const ParquetModule::Wanted& wanted) {
  return std::make_unique<FileReader>(file, name, code, wanted);
}

std::unique_ptr<ArrowReader> make_stream_reader(ArrowArrayStream& stream, const std::string& name,
                                                const ParquetModule::Wanted& wanted) {
  return std::make_unique<StreamReader>(stream, name, wanted);
}

}  // namespace clearday
