// Writes the book's own files, a column at a time.
#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/io/interfaces.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <bit>

#include "parquet/module.h"

namespace clearday {
namespace {

using Type = ParquetColumn::Type;

class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(Sink sink) : sink_(std::move(sink)) {}

  void abandon() { sink_ = nullptr; }

  arrow::Status Write(const void* data, std::int64_t size) override {
    if (sink_) sink_({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    written_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return written_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  Sink sink_;
  std::int64_t written_ = 0;
};

parquet::schema::NodePtr node_of(const ParquetColumn& column) {
  using parquet::LogicalType;
  const auto node = [&](std::shared_ptr<const LogicalType> logical, parquet::Type::type physical, int length = -1) {
    const auto repetition = column.is_optional ? parquet::Repetition::OPTIONAL : parquet::Repetition::REQUIRED;
    return parquet::schema::PrimitiveNode::Make(column.name, repetition, std::move(logical), physical, length);
  };
  switch (column.type) {
    case Type::integer: return node(LogicalType::None(), parquet::Type::INT64);
    case Type::narrow_decimal:
      return node(LogicalType::Decimal(ParquetColumn::narrow_digits, ParquetColumn::narrow_scale),
                  parquet::Type::INT64);
    case Type::utc_microseconds:
      return node(LogicalType::Timestamp(true, LogicalType::TimeUnit::MICROS), parquet::Type::INT64);
    case Type::wide_decimal:
      return node(LogicalType::Decimal(ParquetColumn::wide_digits, ParquetColumn::wide_scale),
                  parquet::Type::FIXED_LEN_BYTE_ARRAY, sizeof(Int128));
    case Type::bytes: return node(LogicalType::None(), parquet::Type::BYTE_ARRAY);
    default: return node(LogicalType::String(), parquet::Type::BYTE_ARRAY);
  }
}

std::shared_ptr<parquet::WriterProperties> properties_for(std::span<const ParquetColumn> columns) {
  parquet::WriterProperties::Builder builder;
  builder.disable_dictionary()->disable_statistics()->disable_write_page_index()->enable_page_checksum();
  builder.set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->max_rows_per_page(1 << 16)
      ->write_batch_size(1 << 16);
  builder.enable_statistics(columns.front().name)->dictionary_pagesize_limit(std::numeric_limits<std::int32_t>::max());
  for (const ParquetColumn& column : columns) {
    if (column.type == Type::label) {
      builder.enable_dictionary(column.name);
    } else if (column.type == Type::text || column.type == Type::bytes) {
      builder.encoding(column.name, parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY)
          ->compression(column.name, arrow::Compression::LZ4);
    } else if (column.type == Type::wide_decimal) {
      builder.compression(column.name, arrow::Compression::LZ4);
    } else {
      builder.encoding(column.name, parquet::Encoding::DELTA_BINARY_PACKED);
    }
  }
  return builder.build();
}

std::shared_ptr<arrow::Array> texts_of(const ParquetColumn& column) {
  return std::make_shared<arrow::StringArray>(column.texts(), arrow::Buffer::Wrap(column.offsets),
                                              std::make_shared<arrow::Buffer>(std::string_view(column.bytes)));
}

class ColumnWriter final : public ParquetColumnWriter {
 public:
  explicit ColumnWriter(Sink sink) : stream_(std::make_shared<SinkStream>(std::move(sink))) {}
  ColumnWriter(const ColumnWriter&) = delete;
  ColumnWriter& operator=(const ColumnWriter&) = delete;
  // Arrow closes an unfinished file, by when the sink may be gone.
  ~ColumnWriter() override { stream_->abandon(); }

  void write(std::span<const ParquetColumn> columns) override {
    if (!file_) {
      parquet::schema::NodeVector nodes;
      for (const ParquetColumn& column : columns) nodes.push_back(node_of(column));
      const auto schema = parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes);
      file_ = parquet::ParquetFileWriter::Open(stream_, std::static_pointer_cast<parquet::schema::GroupNode>(schema),
                                               properties_for(columns));
    }
    parquet::RowGroupWriter* group = file_->AppendRowGroup();
    for (const ParquetColumn& column : columns)
      write(*group->NextColumn(), column, std::ssize(columns.front().integers));
    group->Close();
  }

  void finish() override { file_->Close(); }

 private:
  void write(parquet::ColumnWriter& writer, const ParquetColumn& column, std::int64_t rows) {
    const std::int16_t* present = column.is_optional ? column.present.data() : nullptr;
    if (column.type == Type::text || column.type == Type::bytes) {
      checked_(writer.WriteArrow(nullptr, nullptr, rows, *texts_of(column), &context_, false));
    } else if (column.type == Type::label) {
      const arrow::DictionaryArray labels(arrow::dictionary(arrow::int32(), arrow::utf8()),
                                          std::make_shared<arrow::Int32Array>(rows, arrow::Buffer::Wrap(column.codes)),
                                          texts_of(column));
      checked_(writer.WriteArrow(nullptr, nullptr, rows, labels, &context_, false));
    } else if (column.type == Type::wide_decimal) {
      std::vector<Int128> big_endian = column.wide;
      std::vector<parquet::FixedLenByteArray> values;
      for (Int128& value : big_endian)
        values.emplace_back(reinterpret_cast<const std::uint8_t*>(&(value = std::byteswap(value))));
      dynamic_cast<parquet::FixedLenByteArrayWriter&>(writer).WriteBatch(rows, present, nullptr, values.data());
    } else {
      dynamic_cast<parquet::Int64Writer&>(writer).WriteBatch(rows, present, nullptr, column.integers.data());
    }
  }

  Checked checked_{"a new file", Code::storage};
  std::shared_ptr<SinkStream> stream_;
  std::shared_ptr<parquet::ArrowWriterProperties> arrow_properties_ = parquet::default_arrow_writer_properties();
  parquet::ArrowWriteContext context_{arrow::default_memory_pool(), arrow_properties_.get()};
  std::unique_ptr<parquet::ParquetFileWriter> file_;
};

}  // namespace

std::unique_ptr<ParquetColumnWriter> make_column_writer(Sink sink) {
  return std::make_unique<ColumnWriter>(std::move(sink));
}

}  // namespace clearday
