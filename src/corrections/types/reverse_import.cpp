#include "corrections/types/imports.h"

namespace clearday {
namespace {

void plan(Plan& plan) {
  for (const auto& [first, last] : ranges_of_import(plan.database, plan.correction)) {
    for_each_with_last(plan.database, first, last, [&](const StoredEntry& entry, const StoredEntry& latest) {
      if (!entry.follows && !latest.is_reversal()) plan.reverse(latest);
    });
  }
  plan.remark("Reverses all that is in effect of " + import_of(plan.database, plan.correction).file);
}

}  // namespace

std::string import_subject(const Correction& correction) { return "import " + correction.parameters.at("import"); }

EntryImport import_of(Database& database, const Correction& correction) {
  const std::int64_t number = std::stoll(correction.parameters.at("import"));
  const std::vector<EntryImport> found = entry_imports(database, number, number);
  if (found.empty()) throw Error(Code::not_found, "the book has no import {}; see clearday imports list", number);
  return found.front();
}

std::vector<std::pair<std::int64_t, std::int64_t>> ranges_of_import(Database& database, const Correction& correction) {
  const EntryImport import = import_of(database, correction);
  std::vector ranges = {std::pair(import.first_entry, import.last_entry)};
  for_each_correction(database, "subject = $1 AND type = 'replace-import'", {import_subject(correction)},
                      [&](const Correction& replacement) { ranges.append_range(replacement.posted_batches()); });
  return ranges;
}

CorrectionType reverse_import_type() {
  return {.name = "reverse-import",
          .summary = "Reverse every entry that an import added",
          .example = "--import 3",
          .parameters = parameter::with_posting({import_parameter}),
          .plan = plan,
          .subject = import_subject};
}

}  // namespace clearday
