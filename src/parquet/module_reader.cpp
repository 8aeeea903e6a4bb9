// Reads the book's own files, a column at a time.
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <bit>

#include "parquet/module.h"

namespace clearday {
namespace {

using Type = ParquetColumn::Type;

std::string_view view_of(const parquet::ByteArray& text) { return {reinterpret_cast<const char*>(text.ptr), text.len}; }

/// Calls `read_page` with the rows left and the place for their presence, until it has given them all.
template <class ReadPage>
void read_pages(ParquetColumn& column, std::int64_t rows, ReadPage read_page) {
  if (column.is_optional) column.present.resize(static_cast<std::size_t>(rows));
  for (std::int64_t done = 0; done < rows;) {
    const std::int64_t count = read_page(rows - done, column.is_optional ? column.present.data() + done : nullptr);
    if (count == 0) throw parquet::ParquetException("a column ends early");
    done += count;
  }
}

class ColumnReader final : public ParquetColumnReader {
 public:
  explicit ColumnReader(const Path& path) : checked_(path, Code::storage) {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    // A mapped file holds no descriptor, so a month of them can be open at once.
    const auto mapped = checked_(arrow::io::MemoryMappedFile::Open(path, arrow::io::FileMode::READ));
    const auto bytes = std::make_shared<arrow::io::BufferReader>(checked_(mapped->Read(checked_(mapped->GetSize()))));
    checked_(mapped->Close());
    guarded([&] { file_ = parquet::ParquetFileReader::Open(bytes, properties); });
    ranges_.resize(groups());
  }

  std::size_t groups() const override { return static_cast<std::size_t>(file_->metadata()->num_row_groups()); }
  std::size_t rows_in(std::size_t group) const override {
    return static_cast<std::size_t>(file_->metadata()->RowGroup(static_cast<int>(group))->num_rows());
  }

  std::pair<std::int64_t, std::int64_t> range_of_first_column(std::size_t group) const override {
    if (const auto& known = ranges_[group]) return *known;
    const auto statistics = std::dynamic_pointer_cast<parquet::Int64Statistics>(
        file_->metadata()->RowGroup(static_cast<int>(group))->ColumnChunk(0)->statistics());
    if (!statistics) checked_(arrow::Status::Invalid("it is not one that Clearday wrote"));
    return ranges_[group].emplace(statistics->min(), statistics->max());
  }

  void read(std::size_t group, std::span<ParquetColumn> columns) override {
    guarded([&] {
      const auto reader = file_->RowGroup(static_cast<int>(group));
      for (ParquetColumn& column : columns) {
        const int index = file_->metadata()->schema()->ColumnIndex(column.name);
        if (index < 0) throw parquet::ParquetException("it has no column ", column.name);
        const auto exposed =
            column.type == Type::label ? parquet::ExposedEncoding::DICTIONARY : parquet::ExposedEncoding::NO_ENCODING;
        fill(column, *reader->ColumnWithExposeEncoding(index, exposed), reader->metadata()->num_rows());
      }
    });
  }

 private:
  template <class Work>
  void guarded(Work work) const {
    try {
      work();
    } catch (const parquet::ParquetException& error) {
      checked_(arrow::Status::Invalid(error.what()));
    }
  }

  void fill(ParquetColumn& column, parquet::ColumnReader& reader, std::int64_t rows) {
    column.offsets.resize(1);
    column.bytes.clear();
    switch (column.type) {
      case Type::bytes:
      case Type::text: fill_texts(column, dynamic_cast<parquet::ByteArrayReader&>(reader), rows); return;
      case Type::label: fill_labels(column, dynamic_cast<parquet::ByteArrayReader&>(reader), rows); return;
      case Type::wide_decimal: fill_wide(column, dynamic_cast<parquet::FixedLenByteArrayReader&>(reader), rows); return;
      default: break;
    }
    column.integers.resize(static_cast<std::size_t>(rows));
    std::int64_t filled = 0;
    read_pages(column, rows, [&](std::int64_t left, std::int16_t* present) {
      std::int64_t values = 0;
      const std::int64_t count = dynamic_cast<parquet::Int64Reader&>(reader).ReadBatch(
          left, present, nullptr, column.integers.data() + filled, &values);
      filled += values;
      return count;
    });
    column.integers.resize(static_cast<std::size_t>(filled));
  }

  void fill_texts(ParquetColumn& column, parquet::ByteArrayReader& reader, std::int64_t rows) {
    views_.resize(static_cast<std::size_t>(rows));
    column.offsets.resize(views_.size() + 1);
    std::int32_t* offset = column.offsets.data();
    read_pages(column, rows, [&](std::int64_t left, std::int16_t*) {
      std::int64_t values = 0;
      reader.ReadBatch(left, nullptr, nullptr, views_.data(), &values);
      // A page's texts lie one after another, so one copy takes them all.
      const std::int32_t start = *offset;
      for (const parquet::ByteArray& text : std::span(views_).first(static_cast<std::size_t>(values))) {
        offset[1] = offset[0] + static_cast<std::int32_t>(text.len);
        ++offset;
      }
      if (*offset == start) return values;
      const parquet::ByteArray& last = views_[static_cast<std::size_t>(values) - 1];
      if (last.ptr + last.len != views_[0].ptr + (*offset - start))
        throw parquet::ParquetException("its texts have another encoding");
      column.bytes.append(view_of(views_[0]).begin(), static_cast<std::size_t>(*offset - start));
      return values;
    });
  }

  static void fill_labels(ParquetColumn& column, parquet::ByteArrayReader& reader, std::int64_t rows) {
    column.codes.resize(static_cast<std::size_t>(rows));
    read_pages(column, rows, [&](std::int64_t left, std::int16_t*) {
      std::int64_t values = 0;
      const parquet::ByteArray* texts = nullptr;
      std::int32_t count = 0;
      reader.ReadBatchWithDictionary(left, nullptr, nullptr, column.codes.data() + (rows - left), &values, &texts,
                                     &count);
      for (std::size_t i = column.texts(); std::cmp_less(i, count); ++i) column.add_text(view_of(texts[i]));
      return values;
    });
  }

  static void fill_wide(ParquetColumn& column, parquet::FixedLenByteArrayReader& reader, std::int64_t rows) {
    column.wide.clear();
    std::vector<parquet::FixedLenByteArray> views(static_cast<std::size_t>(rows));
    read_pages(column, rows, [&](std::int64_t left, std::int16_t* present) {
      std::int64_t values = 0;
      const std::int64_t count = reader.ReadBatch(left, present, nullptr, views.data(), &values);
      for (const parquet::FixedLenByteArray& view : std::span(views).first(static_cast<std::size_t>(values))) {
        Int128 big_endian = 0;
        std::memcpy(&big_endian, view.ptr, sizeof big_endian);
        column.wide.push_back(std::byteswap(big_endian));
      }
      return count;
    });
  }

  Checked checked_;
  std::unique_ptr<parquet::ParquetFileReader> file_;
  mutable std::vector<std::optional<std::pair<std::int64_t, std::int64_t>>> ranges_;
  std::vector<parquet::ByteArray> views_;
};

}  // namespace

std::unique_ptr<ParquetColumnReader> make_column_reader(const Path& path) {
  return std::make_unique<ColumnReader>(path);
}

}  // namespace clearday
