#include <dlfcn.h>

#include "core/error.h"
#include "parquet/parquet.h"

namespace clearday {

const ParquetModule& parquet_module() {
  static const ParquetModule* const loaded = [] {
    // Found through the program's run path.
    void* library = dlopen("libclearday_parquet.so", RTLD_LAZY | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "clearday_parquet_module") : nullptr;
    if (entry == nullptr) {
      const char* why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
      throw Error(Code::storage, "cannot load Parquet support: {}; install Clearday again", why);
    }
    return reinterpret_cast<const ParquetModule* (*)()>(entry)();
  }();
  return *loaded;
}

}  // namespace clearday
