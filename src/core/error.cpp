#include "core/error.h"

namespace clearday {

std::string_view name_of(Code code) {
  switch (code) {
    case Code::bad_usage: return "bad_usage";
    case Code::bad_spec: return "bad_spec";
    case Code::bad_file: return "bad_file";
    case Code::bad_rows: return "bad_rows";
    case Code::controls_failed: return "controls_failed";
    case Code::over_limit: return "over_limit";
    case Code::overflow: return "overflow";
    case Code::conflict: return "conflict";
    case Code::below_floor: return "below_floor";
    case Code::locked: return "locked";
    case Code::not_found: return "not_found";
    case Code::unauthenticated: return "unauthenticated";
    case Code::forbidden: return "forbidden";
    case Code::stale: return "stale";
    case Code::missing_input: return "missing_input";
    case Code::no_book: return "no_book";
    case Code::not_due: return "not_due";
    case Code::too_large: return "too_large";
    case Code::timeout: return "timeout";
    case Code::busy: return "busy";
    case Code::storage: return "storage";
    case Code::lease_lost: return "lease_lost";
    case Code::internal: return "internal";
  }
  std::unreachable();
}

void broken_invariant(std::string_view what, std::source_location where) {
  throw Error(Code::internal, "internal fault in {}: expected that {}; please report it", where.function_name(), what);
}

}  // namespace clearday
