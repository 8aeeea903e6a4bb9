#pragma once

#include "cli/command.h"
#include "query/sql.h"

namespace clearday::cli {

inline Options state_options() {
  return Options{{"--run", "N", "The files and outcomes as that run had them"},
                 {"--known-at", "INSTANT", "Or as the book had them then"}} +
         book_options();
}

inline EarlierState state_from(const Invocation& given) {
  return {given.optional_number("--run"), given.instant("--known-at")};
}

}  // namespace clearday::cli
