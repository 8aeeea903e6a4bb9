#pragma once

#include <arrow/result.h>

#include "core/text.h"
#include "parquet/sql_session.h"

namespace clearday {

/// Turns Arrow's statuses into errors that name the file.
class Checked {
 public:
  Checked(const Path& path, Code code) : name_(path.string()), code_(code) {}

  void operator()(const arrow::Status& status) const {
    if (!status.ok())
      throw Error(code_, "{}: the Parquet file cannot be used: {}", name_, excerpt(status.message(), 200));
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

}  // namespace clearday
