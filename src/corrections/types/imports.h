// What the corrections of an import share.
#pragma once

#include "corrections/type.h"
#include "ledger/entry_files.h"

namespace clearday {

inline constexpr CorrectionParameter import_parameter{"import", "NUMBER", "One that imports list shows",
                                                      parameter::as_count};

std::string import_subject(const Correction& correction);
EntryImport import_of(Database& database, const Correction& correction);

/// Ranges of entry numbers. The import's entries are those in them that follow no other: its own, and any that a
/// replacement added.
std::vector<std::pair<std::int64_t, std::int64_t>> ranges_of_import(Database& database, const Correction& correction);

}  // namespace clearday
