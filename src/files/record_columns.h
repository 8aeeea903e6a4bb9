// Records as the columns of a Parquet piece. This is a stored format; docs/sql.md describes it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/records.h"
#include "parquet/parquet.h"

namespace clearday {

/// A field's own name, unless one of the usual columns has that.
std::string column_name_of(std::string_view field);

/// One row group.
class RecordColumns {
 public:
  /// A text with no name is not read.
  RecordColumns(std::span<const std::string> texts, bool settlements, bool is_wide);

  static std::optional<std::string> why_not_storable(const RecordBatch& batch, std::uint8_t row, bool settlements);
  /// Refuses an amount that not even a wide piece can hold.
  static bool needs_wide(const RecordBatch& batch, std::span<const std::uint8_t> rows, bool settlements);

  std::size_t size() const { return columns_.front().integers.size(); }
  bool is_full() const;

  void add(const RecordBatch& batch, std::span<const std::uint8_t> rows);
  /// It is then empty again.
  void write_to(ParquetColumnWriter& file, Vocabulary& vocabulary);

  void read_from(ParquetColumnReader& file, std::size_t group, Vocabulary& vocabulary);
  /// `rows` are no more than a batch holds. Its texts last until the next read.
  void fill(RecordBatch& batch, std::span<const std::uint32_t> rows) const;

 private:
  template <class AmountOf>
  void add_amounts(ParquetColumn& column, std::span<const std::uint8_t> rows, AmountOf amount_of) const;
  Decimal amount_at(const ParquetColumn& column, std::size_t position, std::int64_t decimals) const;

  std::vector<ParquetColumn> columns_;
  std::vector<std::size_t> text_positions_;
  std::size_t first_text_;
  bool settlements_;
  bool is_wide_;
  /// For each row that was read, the position of its value among those that are not null.
  std::vector<std::uint32_t> fee_positions_;
  std::vector<std::uint32_t> time_positions_;
};

}  // namespace clearday
