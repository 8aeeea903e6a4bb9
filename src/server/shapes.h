// A short notation for JSON Schema.
//
//   {a, b: int, c?: bool}   an object of exactly these fields; a is text, and c may be left out
//   {*: X}                  an object with any names
//   [X]                     an array
//   text, int, bool, any    also amount, which is text, and count, an int or null
//   Break, Break or null    one of the named shapes
#pragma once

#include <span>
#include <string>

#include "core/listing.h"

namespace clearday::server {

/// Of a list's row.
std::string shape_of(std::span<const ListColumn> columns);

/// As JSON text.
std::string schema_of(std::string_view shape);

}  // namespace clearday::server
