// Small operations on text. None depends on the host's locale.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace clearday {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

/// Without the blanks at either end: spaces of any width, tabs and line ends.
std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
/// Of A to Z only.
std::string upper_case(std::string_view text);

inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

/// Removes `prefix` from the start of `text`, in any letter case, and says whether it was there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  if (!equal_ignoring_case(text.substr(0, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return static_cast<std::uint8_t>(c) < 0x80; });
}
inline bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

bool is_utf8(std::string_view text);

/// With U+FFFD for each byte that is not UTF-8.
std::string as_valid_utf8(std::string_view text);

/// Full-width letters, digits and signs, typographic minus signs and wide spaces as their ASCII forms.
std::string narrowed(std::string_view text);

/// A name as it is compared: "Txn ID", "txnId" and "txn_id" are one.
std::string folded_name(std::string_view name);

/// A user's text for a message: shortened, with control characters and invalid bytes spelled out.
std::string excerpt(std::string_view text, std::size_t limit = 60);

/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t count);

/// "1 row", "2,000 rows". Give `plural` where it is not the noun with an s.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});

/// The position of `text` among `names`, compared as folded names.
Parsed<std::size_t> parse_choice(std::string_view text, std::span<const std::string_view> names);

/// yes or no, also as true, false, y, n, 1 and 0.
Parsed<bool> parse_yes_no(std::string_view text);

/// Text that any store can keep: UTF-8 with no NUL, and not over `most_bytes`.
Parsed<std::string_view> parse_storable(std::string_view text, std::size_t most_bytes = 1024);

/// For an enum whose values count from 0 in the order of `names`.
template <class Enum>
Parsed<Enum> parse_enum(std::string_view text, std::span<const std::string_view> names) {
  return parse_choice(text, names).transform([](std::size_t index) { return static_cast<Enum>(index); });
}

template <class Enum>
std::string_view name_among(Enum value, std::span<const std::string_view> names) {
  return names[static_cast<std::size_t>(value)];
}

/// The position of `text` in a short list, at the end of which it is added if it is new.
inline std::size_t position_or_add(std::vector<std::string>& list, std::string_view text) {
  const auto position = static_cast<std::size_t>(std::ranges::find(list, text) - list.begin());
  if (position == list.size()) list.emplace_back(text);
  return position;
}

/// Eight bytes as a word, the first in the lowest bits.
inline std::uint64_t load_word(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace clearday
