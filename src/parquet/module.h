#pragma once

#include <arrow/result.h>

#include "core/text.h"
#include "parquet/sql_session.h"

namespace clearday {

/// Turns Arrow's statuses into errors that name the file.
class Checked {
 public:
  Checked(const Path& path, Code code, std::string_view what = "the Parquet file")
      : name_(fmt::format("{}: {}", path.string(), what)), code_(code) {}

  void operator()(const arrow::Status& status) const {
    if (!status.ok()) throw Error(code_, "{} cannot be used: {}", name_, excerpt(status.message(), 200));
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

std::unique_ptr<SqlSession> make_sql_session(std::uint64_t most_memory_bytes);
void run_sql_engine(std::uint64_t most_memory_bytes);
std::unique_ptr<ParquetColumnWriter> make_column_writer(Sink sink);
std::unique_ptr<ParquetColumnReader> make_column_reader(const Path& path);
std::unique_ptr<ArrowReader> make_file_reader(const File& file, const std::string& name, Code code,
                                              const ParquetModule::Wanted& wanted);
std::unique_ptr<ArrowReader> make_stream_reader(ArrowArrayStream& stream, const std::string& name,
                                                const ParquetModule::Wanted& wanted);

}  // namespace clearday
