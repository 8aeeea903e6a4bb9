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

void ReferenceIndex::add_phrase(std::string_view text, std::size_t payout, bool stands_alone) {
  Words words(text);
  longest_phrase_ = std::max(longest_phrase_, words.letters.size());
  phrases_.emplace(std::move(words.letters), Phrase{payout, std::move(words.bounds), stands_alone});
}

void ReferenceIndex::add(std::string_view reference, std::size_t payout) {
  const std::size_t size = Words(reference).letters.size();
  if (size == 0 || size > longest_reference) return;
  add_phrase(reference, payout, size < shortest_phrase);
  if (size >= shortest_phrase) return;
  for (const std::string word : {"batch ", "payout "}) add_phrase(word + std::string(reference), payout, false);
}

std::set<std::size_t> ReferenceIndex::payouts_named_in(std::string_view text) const {
  const Words words(text);
  std::set<std::size_t> payouts;
  for (auto start = words.bounds.begin(); start != words.bounds.end(); ++start) {
    for (auto end = start + 1; end != words.bounds.end() && *end - *start <= longest_phrase_; ++end) {
      const auto [first, last] = phrases_.equal_range(std::string_view(words.letters).substr(*start, *end - *start));
      for (const auto& [letters, phrase] : std::ranges::subrange(first, last)) {
        const bool parts_alike = std::all_of(
            start, end, [&](std::size_t bound) { return std::ranges::contains(phrase.bounds, bound - *start); });
        if (parts_alike && (!phrase.stands_alone || letters.size() == words.letters.size()))
          payouts.insert(phrase.payout);
      }
    }
  }
  return payouts;
}

}  // namespace clearday
