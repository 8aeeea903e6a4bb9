#include "core/plugin.h"
#include "parquet/parquet.h"

namespace clearday {

const ParquetModule& parquet_module() {
  static const auto* const loaded = static_cast<const ParquetModule*>(load_plugin("parquet"));
  return *loaded;
}

}  // namespace clearday
