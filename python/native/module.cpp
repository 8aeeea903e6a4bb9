#include "binding.h"
#include "core/zone.h"

namespace nb = nanobind;

NB_MODULE(_native, module) {  // NOLINT
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const clearday::Error& error) {
      const nb::object type =
          nb::module_::import_("clearday.errors").attr(is_refusal(error.code()) ? "Refused" : "Failed");
      PyErr_SetObject(type.ptr(),
                      type(clearday::as_valid_utf8(error.what()), std::string(name_of(error.code()))).ptr());
    }
  });
  if (const std::string folder = clearday::cli::environment("CLEARDAY_TZDATA"); !folder.empty())
    clearday::use_tzdata_in(folder);
  clearday::python::bind_tables(module);
  clearday::python::bind_cluster(module);
}
