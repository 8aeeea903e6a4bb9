#include "formats/labels.h"

#include <algorithm>

namespace clearday {

std::vector<std::string> Labels::texts_so_far() {
  const std::scoped_lock lock(mutex_);
  return texts_;
}

Parsed<Label> Labels::label(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto position = static_cast<std::size_t>(std::ranges::find(texts_, text) - texts_.begin());
  if (position == most) {
    return std::unexpected(
        fmt::format("is one of over {} different values; check that the column is the right one", most));
  }
  if (position == texts_.size()) texts_.push_back(text);
  return static_cast<Label>(position);
}

std::optional<Label> LabelCache::look_up(std::string_view cell) const {
  const auto found = known_.find(cell);
  return found == known_.end() ? std::nullopt : std::optional(found->second);
}

void LabelCache::remember(std::string_view cell, Label label) {
  if (known_.size() < 4 * Labels::most) known_.emplace(cell, label);
}

}  // namespace clearday
