// Parquet files, through a module that is loaded on first use: Arrow takes longer to load than most commands run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/error.h"
#include "core/file.h"

namespace clearday {

struct ParquetColumn {
  std::string name;
  std::variant<std::vector<std::string>, std::vector<std::int64_t>> values;
};

class ParquetWriter {
 public:
  virtual ~ParquetWriter() = default;

  /// Writes a row group. The columns are of equal length, and have the same names and types each time.
  virtual void write(std::span<const ParquetColumn> columns) = 0;
  virtual void close() = 0;
};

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

  virtual std::unique_ptr<ParquetWriter> create(const Path& path) const = 0;

  /// Reads the columns that `wanted` accepts. A damaged file is reported under `name`, with `code`.
  virtual std::unique_ptr<ParquetReader> open(const File& file, const std::string& name, Code code,
                                              const std::function<bool(std::string_view)>& wanted) const = 0;
};

const ParquetModule& parquet_module();

}  // namespace clearday
