#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include "core/error.h"
#include "parquet/parquet.h"

namespace clearday {
namespace {

/// Turns Arrow's statuses into errors that name the file.
class Checked {
 public:
  Checked(const Path& path, Code code) : name_(path.string()), code_(code) {}

  void operator()(const arrow::Status& status) const {
    if (!status.ok()) throw Error(code_, "{}: {}", name_, status.message());
  }

  template <class T>
  T operator()(arrow::Result<T> result) const {
    (*this)(result.status());
    return std::move(result).ValueUnsafe();
  }

 private:
  std::string name_;
  Code code_;
};

class Writer final : public ParquetWriter {
 public:
  explicit Writer(const Path& path)
      : checked_(path, Code::storage), file_(checked_(arrow::io::FileOutputStream::Open(path))) {}

  void write(std::span<const ParquetColumn> columns) override {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const ParquetColumn& column : columns) {
      arrays.push_back(std::visit([&](const auto& values) { return to_array(values); }, column.values));
      fields.push_back(arrow::field(column.name, arrays.back()->type(), false));
    }
    const auto table = arrow::Table::Make(arrow::schema(fields), arrays);
    if (!writer_) {
      const auto properties =
          parquet::WriterProperties::Builder().compression(arrow::Compression::ZSTD)->enable_page_checksum()->build();
      writer_ =
          checked_(parquet::arrow::FileWriter::Open(*table->schema(), arrow::default_memory_pool(), file_, properties));
    }
    checked_(writer_->WriteTable(*table));
  }

  void close() override {
    if (writer_) checked_(writer_->Close());
    checked_(file_->Close());
  }

 private:
  template <class Value>
  std::shared_ptr<arrow::Array> to_array(const std::vector<Value>& values) const {
    typename arrow::CTypeTraits<Value>::BuilderType builder;
    checked_(builder.AppendValues(values));
    return checked_(builder.Finish());
  }

  Checked checked_;
  std::shared_ptr<arrow::io::FileOutputStream> file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

class Reader final : public ParquetReader {
 public:
  explicit Reader(const Path& path) : checked_(path, Code::storage) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    checked_(builder.OpenFile(path, false, properties));
    file_ = checked_(builder.Build());
    batches_ = checked_(file_->GetRecordBatchReader());
  }

  std::vector<std::string> column_names() const override { return batches_->schema()->field_names(); }

  bool read(const std::function<void(std::span<const std::string>)>& take) override {
    const std::shared_ptr<arrow::RecordBatch> batch = checked_(batches_->Next());
    if (!batch) return false;
    const arrow::ArrayVector& columns = batch->columns();
    std::vector<std::string> cells(columns.size());
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i]->type_id() == arrow::Type::INT64) {
          cells[i] = std::to_string(dynamic_cast<const arrow::Int64Array&>(*columns[i]).Value(row));
        } else {
          cells[i] = dynamic_cast<const arrow::StringArray&>(*columns[i]).GetView(row);
        }
      }
      take(cells);
    }
    return true;
  }

 private:
  Checked checked_;
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

class Module final : public ParquetModule {
 public:
  std::unique_ptr<ParquetWriter> create(const Path& path) const override { return std::make_unique<Writer>(path); }
  std::unique_ptr<ParquetReader> open(const Path& path) const override { return std::make_unique<Reader>(path); }
};

}  // namespace
}  // namespace clearday

extern "C" const clearday::ParquetModule* clearday_parquet_module() {
  static const clearday::Module module;
  return &module;
}
