#include "parquet/module.h"

namespace clearday {
namespace {

class Module final : public ParquetModule {
 public:
  std::unique_ptr<SqlSession> open_sql(std::uint64_t most_memory_bytes) const override {
    return make_sql_session(most_memory_bytes);
  }
  void serve_sql(std::uint64_t most_memory_bytes) const override { run_sql_engine(most_memory_bytes); }
  std::unique_ptr<ParquetColumnWriter> write_columns(Sink sink) const override {
    return make_column_writer(std::move(sink));
  }
  std::unique_ptr<ParquetColumnReader> open_columns(const Path& path) const override {
    return make_column_reader(path);
  }
  std::unique_ptr<ArrowReader> open(const File& file, const std::string& name, Code code,
                                    const Wanted& wanted) const override {
    return make_file_reader(file, name, code, wanted);
  }
  std::unique_ptr<ArrowReader> open(ArrowArrayStream& stream, const std::string& name,
                                    const Wanted& wanted) const override {
    return make_stream_reader(stream, name, wanted);
  }
};

}  // namespace
}  // namespace clearday

extern "C" const void* clearday_parquet_module() {
  static const clearday::Module module;
  return static_cast<const clearday::ParquetModule*>(&module);
}
