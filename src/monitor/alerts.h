// What is wrong now. Alerts are worked out from the book, so any server gives the same.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "files/deliveries.h"

namespace clearday {

struct Alert {
  /// Like job.failed.
  std::string_view type;
  std::string subject;
  std::string message;
  /// Tells a second alert on one subject from the first.
  std::string occasion;

  std::string id() const { return fmt::format("{} {} {}", type, subject, occasion); }
};

/// Inside a transaction.
std::vector<Alert> current_alerts(Book& book);

struct MissingFile {
  std::string source;
  Date day;
  Instant due;
};

/// Those of the last week, the earliest of each source first.
std::vector<MissingFile> missing_files(Book& book, const Spec& spec, const FileList& files);

struct VerifyOutcome {
  std::int64_t number = 0;
  Instant time;
  std::int64_t findings = 0;
};

std::optional<VerifyOutcome> last_verification(Database& database);

}  // namespace clearday
