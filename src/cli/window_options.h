// What the window commands have in common.
#pragma once

#include "cli/command.h"
#include "windows/events.h"

namespace clearday::cli {

/// How windows are cut, how a file's times are read, and which of its columns are aggregated.
Options windowing_options();
Options time_options();
Options aggregate_options();
Options live_options();

Windowing windowing_from(const Invocation& given);
/// With no windowing.
EventSpec time_spec_from(const Invocation& given);
EventSpec event_spec_from(const Invocation& given);

/// Standard input for none, or for -.
Path input_path(const Invocation& given, std::string_view option);

}  // namespace clearday::cli
