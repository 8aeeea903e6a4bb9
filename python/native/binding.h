// What the files of clearday._native share. Options arrive as the command line would give them.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cli/command.h"

namespace clearday::python {

namespace nb = nanobind;

void bind_tables(nb::module_& module);
void bind_cluster(nb::module_& module);

}  // namespace clearday::python
