// Finds payouts' references in a bank's free text.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace clearday {

/// Banks change letter case, and change or drop punctuation, so texts are compared as runs of whole words.
class ReferenceIndex {
 public:
  void add(std::string_view reference, std::size_t payout);
  std::set<std::size_t> payouts_named_in(std::string_view text) const;

 private:
  struct Phrase {
    std::size_t payout;
    /// Where its words start and end. A text may join them, and may not part them elsewhere.
    std::vector<std::size_t> bounds;
    /// It is too short to be told from other numbers in a text, so it must be all of it.
    bool stands_alone;
  };

  void add_phrase(std::string_view text, std::size_t payout, bool stands_alone);

  /// By their letters and digits.
  std::multimap<std::string, Phrase, std::less<>> phrases_;
  std::size_t longest_phrase_ = 0;
};

}  // namespace clearday
