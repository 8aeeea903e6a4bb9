#include "reconcile/reference_index.h"

#include <ranges>
#include <vector>

#include "core/text.h"

namespace clearday {
namespace {

constexpr std::size_t shortest_phrase = 6;
constexpr std::size_t longest_reference = 200;

/// A text's letters and digits in lower case, and where its words start and end.
struct Words {
  std::string letters;
  std::vector<std::size_t> bounds{0};

  explicit Words(std::string_view text) {
    for (const char c : std::string(text) + ' ') {
      if (is_letter(c) || is_digit(c) || static_cast<std::uint8_t>(c) >= 0x80) {
        letters += to_lower(c);
      } else if (bounds.back() != letters.size()) {
        bounds.push_back(letters.size());
      }
    }
  }
};

}  // namespace

void ReferenceIndex::add(std::string_view reference, std::size_t payout) {
  const std::string letters = Words(reference).letters;
  if (letters.empty()) return;
  if (letters.size() < shortest_phrase || letters.size() > longest_reference) whole_texts_.emplace(letters, payout);
  if (letters.size() > longest_reference) return;
  for (const std::string& phrase :
       letters.size() < shortest_phrase ? std::vector{"batch" + letters, "payout" + letters} : std::vector{letters}) {
    longest_phrase_ = std::max(longest_phrase_, phrase.size());
    phrases_.emplace(phrase, payout);
  }
}

std::set<std::size_t> ReferenceIndex::payouts_named_in(std::string_view text) const {
  const Words words(text);
  std::set<std::size_t> payouts;
  const auto look_up = [&](const auto& index, std::string_view letters) {
    const auto [first, last] = index.equal_range(letters);
    payouts.insert_range(std::views::values(std::ranges::subrange(first, last)));
  };
  look_up(whole_texts_, words.letters);
  for (auto start = words.bounds.begin(); start != words.bounds.end(); ++start) {
    for (auto end = start + 1; end != words.bounds.end() && *end - *start <= longest_phrase_; ++end) {
      look_up(phrases_, std::string_view(words.letters).substr(*start, *end - *start));
    }
  }
  return payouts;
}

}  // namespace clearday
