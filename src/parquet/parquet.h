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

#include "core/error.h"
#include "core/file.h"

namespace clearday {

/// Of 64-bit integers or of text, with no nulls.
struct ParquetColumn {
  std::string name;
  bool is_text = false;
  std::vector<std::int64_t> integers;
  std::vector<std::int32_t> offsets{0};
  std::string bytes;

  void add_text(std::string_view text) { offsets.push_back(static_cast<std::int32_t>(bytes.append(text).size())); }
  std::string_view text(std::size_t row) const {
    return {bytes.data() + offsets[row], bytes.data() + offsets[row + 1]};
  }
  void clear() {
    integers.clear();
    offsets.resize(1);
    bytes.clear();
  }
};

class ParquetColumnWriter {
 public:
  virtual ~ParquetColumnWriter() = default;

  /// Writes a row group. The columns are of equal length and the same each time, and the first is of integers.
  virtual void write(std::span<const ParquetColumn> columns) = 0;
  /// Gives the file's bytes.
  virtual std::string finish() = 0;
};

/// For what a ParquetColumnWriter wrote.
class ParquetColumnReader {
 public:
  virtual ~ParquetColumnReader() = default;

  virtual std::size_t groups() const = 0;
  virtual std::pair<std::int64_t, std::int64_t> range_of_first_column(std::size_t group) const = 0;
  /// The first `count` columns.
  virtual std::vector<ParquetColumn> read(std::size_t group, std::size_t count) = 0;
};

/// For a user's file.
class ParquetReader {
 public:
  virtual ~ParquetReader() = default;

  struct ColumnFacts {
    std::string name;
    /// If its cells are left empty. It continues the sentence `column "amount" ...`.
    std::string why_unreadable;
  };

  virtual const std::vector<ColumnFacts>& columns() const = 0;

  /// Passes the next rows to `take`, each cell as exact text. False when there are no more.
  virtual bool read(const std::function<void(std::span<const std::string>)>& take) = 0;
};

class ParquetModule {
 public:
  virtual ~ParquetModule() = default;

  virtual std::unique_ptr<ParquetColumnWriter> write_columns() const = 0;
  virtual std::unique_ptr<ParquetColumnReader> open_columns(const Path& path) const = 0;

  /// Reads the columns that `wanted` accepts. A damaged file is reported under `name`, with `code`.
  virtual std::unique_ptr<ParquetReader> open(const File& file, const std::string& name, Code code,
                                              const std::function<bool(std::string_view)>& wanted) const = 0;
};

const ParquetModule& parquet_module();

}  // namespace clearday
