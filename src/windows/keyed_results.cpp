#include "windows/keyed_results.h"

#include <utility>

namespace clearday {

KeyedResults::Result& KeyedResults::add(std::string_view key, std::uint64_t hash, std::size_t place) {
  results_.emplace_back(std::string(key));
  places_[place] = {tag_of(hash), static_cast<std::uint32_t>(results_.size())};
  if (2 * results_.size() > places_.size()) {
    for (const Place& old : std::exchange(places_, std::vector<Place>(4 * places_.size()))) {
      if (old.position == 0) continue;
      std::size_t free = first_place(std::uint64_t{old.tag} << 32);
      while (places_[free].position != 0) free = next(free);
      places_[free] = old;
    }
    results_.reserve((places_.size() / 2) + 1);
  }
  return results_.back();
}

}  // namespace clearday
