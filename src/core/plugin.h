// Code that is loaded on first use, because its libraries take longer to load than most commands run.
#pragma once

#include <string_view>

namespace clearday {

/// Loads libclearday_NAME.so from beside the program, and gives what its function clearday_NAME_module returns.
const void* load_plugin(std::string_view name);

}  // namespace clearday
