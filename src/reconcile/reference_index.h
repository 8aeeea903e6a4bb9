// Finds payouts' references in a bank's free text.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace clearday {

/// Banks change letter case and punctuation, so texts are compared as runs of whole words.
class ReferenceIndex {
 public:
  void add(std::string_view reference, std::size_t payout);
  std::set<std::size_t> payouts_named_in(std::string_view text) const;

 private:
  std::multimap<std::string, std::size_t, std::less<>> phrases_;
  /// References too short to be told from other numbers in a text, which must be all of it.
  std::multimap<std::string, std::size_t, std::less<>> whole_texts_;
  std::size_t longest_phrase_ = 0;
};

}  // namespace clearday
