#include "core/plugin.h"

#include <dlfcn.h>

#include "core/error.h"

namespace clearday {

const void* load_plugin(std::string_view name) {
  // Found through the program's run path.
  void* library = dlopen(fmt::format("libclearday_{}.so", name).c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, fmt::format("clearday_{}_module", name).c_str()) : nullptr;
  if (entry == nullptr) {
    const char* why = dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
    throw Error(Code::storage, "cannot load {} support: {}; install Clearday again", name, why);
  }
  return reinterpret_cast<const void* (*)()>(entry)();
}

}  // namespace clearday
