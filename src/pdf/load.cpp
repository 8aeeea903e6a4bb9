#include "core/plugin.h"
#include "pdf/pdf.h"

namespace clearday::pdf {

const Module& module() {
  static const auto* const loaded = static_cast<const Module*>(load_plugin("pdf"));
  return *loaded;
}

}  // namespace clearday::pdf
