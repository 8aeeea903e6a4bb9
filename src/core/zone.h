// IANA time zones, read from the tzdata that was installed with Clearday and never from the host's.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/time.h"

namespace clearday {

/// A handle that is cheap to copy and safe to share between threads.
class Zone {
 public:
  /// Refuses an unknown name or a bare offset, with a suggestion.
  static Parsed<Zone> find(std::string_view name);
  static Zone named(std::string_view name) { return parsed_or_refuse(find(name), "zone", name); }

  const std::string& name() const;
  Duration offset_at(Instant at) const;

  /// The instant of a wall time. One that the zone skips or repeats is refused.
  Parsed<Instant> resolve(WallTime wall) const;

  /// The first instant at which the wall clock is at or past `wall`. There is always exactly one.
  Instant first_instant_from(WallTime wall) const;

  /// RFC 3339, with the zone's offset.
  std::string local_text(Instant at) const;

  friend bool operator==(Zone, Zone) = default;

 private:
  struct Rules;
  explicit Zone(const Rules* rules) : rules_(rules) {}
  const Rules* rules_;
};

/// In place of the installed tzdata. Call it before any zone is used.
void use_tzdata_in(const std::filesystem::path& folder);

/// All that tzdata has, in order.
std::vector<std::string> zone_names();

/// Such as "2026c".
const std::string& tzdata_version();

}  // namespace clearday
