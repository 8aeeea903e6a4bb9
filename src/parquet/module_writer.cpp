// Writes the book's own files, a column at a time.
#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include <bit>

#include "parquet/module.h"
#include "parquet/module_encodings.h"

namespace clearday {
namespace {

using Type = ParquetColumn::Type;

class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(Sink sink) : sink_(std::move(sink)) {}

  arrow::Status Write(const void* data, std::int64_t size) override {
    sink_({static_cast<const char*>(data), static_cast<std::size_t>(size)});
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

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::shared_ptr<arrow::Buffer> view_of(std::string_view bytes) { return std::make_shared<arrow::Buffer>(bytes); }

/// The book's keys are mostly digits that look random. Compressing them takes longer than writing them.
arrow::Compression::type codec_for(const ParquetColumn& column) {
  return column.type == Type::bytes || column.type == Type::wide_decimal ? arrow::Compression::LZ4
                                                                         : arrow::Compression::UNCOMPRESSED;
}

/// Each column of a row group is one page.
class ColumnWriter final : public ParquetColumnWriter {
 public:
  explicit ColumnWriter(Sink sink) : stream_(std::make_shared<SinkStream>(std::move(sink))) {}

  void write(std::span<const ParquetColumn> columns) override {
    if (!footer_) start(columns);
    const auto rows = static_cast<std::int32_t>(columns.front().integers.size());
    if (rows == 0) return;
    parquet::RowGroupMetaDataBuilder* group = footer_->AppendRowGroup();
    const std::int64_t start = checked_(stream_->Tell());
    for (const ParquetColumn& column : columns) {
      parquet::ColumnChunkMetaDataBuilder* chunk = group->NextColumnChunk();
      if (&column == &columns.front()) {
        const auto [least, most] = std::ranges::minmax(column.integers);
        parquet::EncodedStatistics range;
        range.set_min(bytes_of(least)).set_max(bytes_of(most)).set_null_count(0).set_is_signed(true);
        chunk->SetStatistics(range);
      }
      write(*parquet::PageWriter::Open(stream_, codec_for(column), chunk, -1, -1, arrow::default_memory_pool(), false,
                                       nullptr, nullptr, true),
            column, rows);
    }
    group->set_num_rows(rows);
    group->Finish(checked_(stream_->Tell()) - start);
  }

  void finish() override { parquet::WriteFileMetaData(*footer_->Finish(), stream_.get()); }

 private:
  void start(std::span<const ParquetColumn> columns) {
    parquet::schema::NodeVector nodes;
    parquet::WriterProperties::Builder properties;
    for (const ParquetColumn& column : columns) {
      nodes.push_back(node_of(column));
      properties.compression(std::make_shared<parquet::schema::ColumnPath>(std::vector{column.name}),
                             codec_for(column));
    }
    schema_.Init(parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
    footer_ = parquet::FileMetaDataBuilder::Make(&schema_, properties.build());
    checked_(stream_->Write("PAR1", 4));
  }

  void write(parquet::PageWriter& pages, const ParquetColumn& column, std::int32_t rows) {
    page_.clear();
    if (column.type == Type::label) {
      for (std::size_t i = 0; i < column.texts(); ++i)
        page_.append(bytes_of(column.offsets[i + 1] - column.offsets[i])).append(column.text(i));
      pages.WriteDictionaryPage({view_of(page_), static_cast<std::int32_t>(column.texts()), parquet::Encoding::PLAIN});
      page_.clear();
    }
    if (column.is_optional) {
      append_small_numbers(page_, column.present, 1);
      page_.insert(0, bytes_of(static_cast<std::int32_t>(page_.size())));
    }
    const parquet::Encoding::type encoding = append_values(column);
    std::shared_ptr<arrow::Buffer> bytes = view_of(page_);
    if (pages.has_compressor()) {
      pages.Compress(*bytes, compressed_.get());
      bytes = compressed_;
    }
    pages.WriteDataPage(
        parquet::DataPageV1(bytes, rows, encoding, parquet::Encoding::RLE, parquet::Encoding::RLE, std::ssize(page_)));
    pages.Close(column.type == Type::label, false);
  }

  parquet::Encoding::type append_values(const ParquetColumn& column) {
    switch (column.type) {
      case Type::label: {
        const int width = std::bit_width(column.texts());
        append_small_numbers(page_ += static_cast<char>(width), column.codes, width);
        return parquet::Encoding::RLE_DICTIONARY;
      }
      case Type::bytes:
      case Type::text:
        lengths_.resize(column.texts());
        std::ranges::transform(std::span(column.offsets).subspan(1), column.offsets, lengths_.begin(), std::minus());
        append_deltas(page_, lengths_);
        page_ += column.bytes;
        return parquet::Encoding::DELTA_LENGTH_BYTE_ARRAY;
      case Type::wide_decimal:
        for (const Int128 value : column.wide) page_ += bytes_of(std::byteswap(value));
        return parquet::Encoding::PLAIN;
      default: append_deltas(page_, column.integers); return parquet::Encoding::DELTA_BINARY_PACKED;
    }
  }

  Checked checked_{"a new file", Code::storage};
  std::shared_ptr<SinkStream> stream_;
  parquet::SchemaDescriptor schema_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  std::string page_;
  std::vector<std::int64_t> lengths_;
  std::shared_ptr<arrow::ResizableBuffer> compressed_ = checked_(arrow::AllocateResizableBuffer(0));
};

}  // namespace

std::unique_ptr<ParquetColumnWriter> make_column_writer(Sink sink) {
  return std::make_unique<ColumnWriter>(std::move(sink));
}

}  // namespace clearday
