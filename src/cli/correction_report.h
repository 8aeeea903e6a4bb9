#pragma once

#include <string_view>

#include "cli/command.h"
#include "corrections/record.h"

namespace clearday::cli {

enum class Shown : std::uint8_t { outcome, preview, everything };

/// JSON always has everything.
void print_correction(const Invocation& given, const Correction& correction, Shown shown, std::string_view note = {});

/// Done, or with something still to wait for or gone wrong.
Status status_after_execution(const Correction& correction, bool was_left_to_a_worker);

std::string approver_of(const Correction& correction);
/// Like 3/120.
std::string progress_of(const Correction& correction);

}  // namespace clearday::cli
