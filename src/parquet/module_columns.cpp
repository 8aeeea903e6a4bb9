// The book's own files, a column at a time.
#include "parquet/module_columns.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_primitive.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>
#include <parquet/statistics.h>

#include <numeric>

namespace clearday {
namespace {

class ColumnWriter final : public ParquetColumnWriter {
 public:
  void write(std::span<const ParquetColumn> columns) override {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const ParquetColumn& column : columns) {
      if (column.is_text) {
        arrays.push_back(
            std::make_shared<arrow::StringArray>(std::ssize(column.offsets) - 1, arrow::Buffer::Wrap(column.offsets),
                                                 std::make_shared<arrow::Buffer>(std::string_view(column.bytes))));
      } else {
        arrays.push_back(
            std::make_shared<arrow::Int64Array>(std::ssize(column.integers), arrow::Buffer::Wrap(column.integers)));
      }
      fields.push_back(arrow::field(column.name, arrays.back()->type(), false));
    }
    const auto table = arrow::Table::Make(arrow::schema(fields), arrays);
    if (!writer_)
      writer_ = checked_(parquet::arrow::FileWriter::Open(*table->schema(), arrow::default_memory_pool(), bytes_,
                                                          properties_for(columns)));
    checked_(writer_->WriteTable(*table));
  }

  std::string finish() override {
    if (writer_) checked_(writer_->Close());
    return checked_(bytes_->Finish())->ToString();
  }

 private:
  static std::shared_ptr<parquet::WriterProperties> properties_for(std::span<const ParquetColumn> columns) {
    parquet::WriterProperties::Builder builder;
    builder.disable_dictionary()->disable_statistics()->disable_write_page_index()->enable_page_checksum();
    builder.enable_statistics(columns.front().name);
    for (const ParquetColumn& column : columns) {
      builder.encoding(column.name, column.is_text ? parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY
                                                   : parquet::Encoding::DELTA_BINARY_PACKED);
      if (column.is_text) builder.compression(column.name, arrow::Compression::LZ4);
    }
    return builder.build();
  }

  Checked checked_{"a new file", Code::storage};
  std::shared_ptr<arrow::io::BufferOutputStream> bytes_ = checked_(arrow::io::BufferOutputStream::Create());
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

class ColumnReader final : public ParquetColumnReader {
 public:
  explicit ColumnReader(const Path& path) : checked_(path, Code::storage) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties;
    arrow_properties.set_pre_buffer(false);
    // A mapped file holds no descriptor, so a month of them can be open at once.
    parquet::arrow::FileReaderBuilder builder;
    const auto mapped = checked_(arrow::io::MemoryMappedFile::Open(path, arrow::io::FileMode::READ));
    checked_(builder.Open(
        std::make_shared<arrow::io::BufferReader>(checked_(mapped->Read(checked_(mapped->GetSize())))), properties));
    checked_(mapped->Close());
    file_ = checked_(builder.properties(arrow_properties)->Build());
    for (int group = 0; group < file_->num_row_groups(); ++group) {
      const auto statistics = std::dynamic_pointer_cast<parquet::Int64Statistics>(
          file_->parquet_reader()->metadata()->RowGroup(group)->ColumnChunk(0)->statistics());
      if (!statistics) checked_(arrow::Status::Invalid("it is not one that Clearday wrote"));
      ranges_.emplace_back(statistics->min(), statistics->max());
    }
  }

  std::size_t groups() const override { return ranges_.size(); }
  std::pair<std::int64_t, std::int64_t> range_of_first_column(std::size_t group) const override {
    return ranges_[group];
  }

  std::vector<ParquetColumn> read(std::size_t group, std::size_t count) override {
    std::vector<int> wanted(count);
    std::ranges::iota(wanted, 0);
    std::shared_ptr<arrow::Table> table;
    checked_(file_->ReadRowGroup(static_cast<int>(group), wanted, &table));
    std::vector<ParquetColumn> columns;
    for (const auto& chunks : table->columns()) {
      ParquetColumn& column = columns.emplace_back();
      for (const auto& chunk : chunks->chunks()) {
        if (const auto* numbers = dynamic_cast<const arrow::Int64Array*>(chunk.get())) {
          column.integers.append_range(std::span(numbers->raw_values(), static_cast<std::size_t>(numbers->length())));
        } else if (const auto* texts = dynamic_cast<const arrow::StringArray*>(chunk.get())) {
          for (std::int64_t row = 0; row < texts->length(); ++row) column.add_text(texts->GetView(row));
        }
      }
    }
    return columns;
  }

 private:
  Checked checked_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::vector<std::pair<std::int64_t, std::int64_t>> ranges_;
};

}  // namespace

std::unique_ptr<ParquetColumnWriter> make_column_writer() { return std::make_unique<ColumnWriter>(); }
std::unique_ptr<ParquetColumnReader> make_column_reader(const Path& path) {
  return std::make_unique<ColumnReader>(path);
}

}  // namespace clearday
