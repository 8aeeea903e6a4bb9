#include "core/zone.h"

#include <absl/time/time.h>

#include <fstream>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

#include "core/text.h"

namespace clearday {

// cctz, not std::chrono: libstdc++'s own tzdata parser has misread several tzdata releases.
struct Zone::Rules {
  std::string name;
  absl::TimeZone rules;
};

namespace {

std::string& zoneinfo_folder() {
  static std::string folder = CLEARDAY_ZONEINFO_FOLDER;
  return folder;
}

struct Catalogue {
  std::string version;
  std::map<std::string, std::string> names_by_lower_case;
};

const Catalogue& catalogue() {
  static const Catalogue loaded = [] {
    std::ifstream file(fmt::format("{}/tzdata.zi", zoneinfo_folder()));
    if (!file)
      throw Error(Code::storage, "there is no tzdata.zi in {}; correct CLEARDAY_TZDATA, or install Clearday again",
                  zoneinfo_folder());
    Catalogue result;
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("# version ")) result.version = line.substr(line.rfind(' ') + 1);
      if (!line.starts_with("Z ") && !line.starts_with("L ")) continue;
      const std::size_t start = line.starts_with('Z') ? 2 : line.rfind(' ') + 1;
      const std::string name = line.substr(start, line.find(' ', start) - start);
      result.names_by_lower_case.emplace(lower_case(name), name);
    }
    return result;
  }();
  return loaded;
}

/// Exact only up to two.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  if (a.size() > b.size() + 2 || b.size() > a.size() + 2) return 3;
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0U);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == b[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string why_unknown(std::string_view name) {
  std::string_view offset = name;
  if (!consume(offset, "UTC")) consume(offset, "GMT");
  if (offset.starts_with('+') || offset.starts_with('-')) {
    return "is an offset, which knows no clock changes; name the zone, such as Asia/Shanghai or America/New_York";
  }
  const std::string wanted = lower_case(name.substr(0, 40));
  std::string_view nearest;
  std::size_t least = 3;
  for (const auto& [lower, proper] : catalogue().names_by_lower_case) {
    const std::string_view city = std::string_view(lower).substr(lower.rfind('/') + 1);
    const std::size_t distance = std::min(edit_distance(wanted, lower), edit_distance(wanted, city));
    if (distance < least && 3 * distance < wanted.size() - 1) {
      least = distance;
      nearest = proper;
    }
  }
  if (nearest.empty() || name.empty()) return "is not an IANA time zone; use a name such as Europe/Berlin";
  return fmt::format("is not an IANA time zone; did you mean {}?", nearest);
}

absl::CivilSecond to_civil(WallTime wall) {
  return absl::CivilSecond(1970) + floor_divide(wall.at_offset({}).ns, second.ns);
}

Instant to_instant(absl::Time time) { return {absl::ToUnixNanos(time)}; }

Duration fraction_of(WallTime wall) { return {wall.since_midnight.ns % second.ns}; }

}  // namespace

Parsed<Zone> Zone::find(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, Rules> loaded;
  const auto& names = catalogue().names_by_lower_case;
  const auto known = names.find(lower_case(name));
  if (known == names.end()) return std::unexpected(why_unknown(name));

  const std::scoped_lock lock(mutex);
  auto found = loaded.find(known->second);
  if (found == loaded.end()) {
    absl::TimeZone rules;
    if (!absl::LoadTimeZone(fmt::format("{}/{}", zoneinfo_folder(), known->second), &rules)) {
      throw Error(Code::storage, "{} is missing from {}; install Clearday again", known->second, zoneinfo_folder());
    }
    found = loaded.emplace(known->second, Rules{known->second, rules}).first;
  }
  return Zone(&found->second);
}

const std::string& Zone::name() const { return rules_->name; }

Duration Zone::offset_at(Instant at) const { return rules_->rules.At(absl::FromUnixNanos(at.ns)).offset * second; }

Parsed<Instant> Zone::resolve(WallTime wall) const {
  const absl::TimeZone::TimeInfo found = rules_->rules.At(to_civil(wall));
  if (found.kind == absl::TimeZone::TimeInfo::UNIQUE) return to_instant(found.pre) + fraction_of(wall);
  const bool skipped = found.kind == absl::TimeZone::TimeInfo::SKIPPED;
  return std::unexpected(fmt::format("{} in {}, where the clock changes; write it with its offset",
                                     skipped ? "does not exist" : "happens twice", name()));
}

Instant Zone::first_instant_from(WallTime wall) const {
  const absl::TimeZone::TimeInfo found = rules_->rules.At(to_civil(wall));
  if (found.kind == absl::TimeZone::TimeInfo::SKIPPED) return to_instant(found.trans);
  return to_instant(found.pre) + fraction_of(wall);
}

std::string Zone::local_text(Instant at) const {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*S%Ez", absl::FromUnixNanos(at.ns), rules_->rules);
}

void use_tzdata_in(const std::filesystem::path& folder) { zoneinfo_folder() = std::filesystem::absolute(folder); }

std::vector<std::string> zone_names() {
  std::vector<std::string> names;
  for (const auto& [lower, proper] : catalogue().names_by_lower_case) names.push_back(proper);
  return names;
}

const std::string& tzdata_version() { return catalogue().version; }

}  // namespace clearday
