// Parquet files, through a module that is loaded on first use: Arrow takes longer to load than most commands run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/column_cells.h"
#include "core/decimal.h"
#include "core/error.h"
#include "core/file.h"
#include "core/listing.h"

struct ArrowArrayStream;

namespace clearday {

/// Its type says which of its vectors hold its values. A null has no value there.
struct ParquetColumn {
  enum class Type : std::uint8_t {
    // In `integers`.
    integer,
    narrow_decimal,
    utc_microseconds,
    /// In `wide`.
    wide_decimal,
    // In `offsets` and `bytes`.
    text,
    bytes,
    /// In `codes`, which are positions among the texts.
    label,
  };
  static constexpr int narrow_digits = 18;
  static constexpr int narrow_scale = 6;
  static constexpr int wide_digits = 38;
  static constexpr int wide_scale = 18;

  std::string name;
  Type type = Type::integer;
  bool is_optional = false;
  /// For an optional column: 1 for each row that has a value, and 0 for each null.
  std::vector<std::int16_t> present;
  std::vector<std::int64_t> integers;
  std::vector<Int128> wide;
  std::vector<std::int32_t> codes;
  std::vector<std::int32_t> offsets{0};
  std::string bytes;

  void add_text(std::string_view text) { offsets.push_back(static_cast<std::int32_t>(bytes.append(text).size())); }
  std::size_t texts() const { return offsets.size() - 1; }
  std::string_view text(std::size_t row) const {
    return {bytes.data() + offsets[row], bytes.data() + offsets[row + 1]};
  }
  void clear() {
    present.clear();
    integers.clear();
    wide.clear();
    codes.clear();
    offsets.resize(1);
    bytes.clear();
  }
};

class ParquetColumnWriter {
 public:
  virtual ~ParquetColumnWriter() = default;

  /// Writes a row group. The columns are of equal length and the same each time, and the first is of integers.
  virtual void write(std::span<const ParquetColumn> columns) = 0;
  /// After at least one `write`.
  virtual void finish() = 0;
};

/// For what a ParquetColumnWriter wrote.
class ParquetColumnReader {
 public:
  virtual ~ParquetColumnReader() = default;

  virtual std::size_t groups() const = 0;
  virtual std::size_t rows_in(std::size_t group) const = 0;
  virtual std::pair<std::int64_t, std::int64_t> range_of_first_column(std::size_t group) const = 0;
  /// Fills each column from the file's column of that name.
  virtual void read(std::size_t group, std::span<ParquetColumn> columns) = 0;
};

class SqlSession;

/// For a user's Parquet file or Arrow stream.
class ArrowReader {
 public:
  virtual ~ArrowReader() = default;

  struct ColumnFacts {
    std::string name;
    /// If its cells are left empty. It continues the sentence `column "amount" ...`.
    std::string why_unreadable;
    /// A decimal, a date or a timestamp.
    bool is_typed = false;
  };

  virtual const std::vector<ColumnFacts>& columns() const = 0;

  /// One thread at a time. Null when there are no more rows.
  virtual std::shared_ptr<ColumnCells> next() = 0;
};

class ParquetModule {
 public:
  virtual ~ParquetModule() = default;

  /// See sql_session.h.
  virtual std::unique_ptr<SqlSession> open_sql(std::uint64_t most_memory_bytes) const = 0;
  virtual void serve_sql(std::uint64_t most_memory_bytes) const = 0;
  virtual std::unique_ptr<ParquetColumnWriter> write_columns(Sink sink) const = 0;
  virtual std::unique_ptr<ParquetColumnReader> open_columns(const Path& path) const = 0;

  /// Reads the columns that `wanted` accepts. A damaged file is reported under `name`, with `code`.
  using Wanted = std::function<bool(std::string_view)>;
  virtual std::unique_ptr<ArrowReader> open(const File& file, const std::string& name, Code code,
                                            const Wanted& wanted) const = 0;
  /// The same for a stream, which it takes over. Its batches are read where they lie.
  virtual std::unique_ptr<ArrowReader> open(ArrowArrayStream& stream, const std::string& name,
                                            const Wanted& wanted) const = 0;
};

const ParquetModule& parquet_module();

}  // namespace clearday
