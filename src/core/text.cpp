#include "core/text.h"

#include <fmt/ranges.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

namespace clearday {
namespace {

constexpr std::array<std::string_view, 4> wide_blanks = {"\u00a0", "\u202f", "\u3000", "\ufeff"};

/// The size of the blank that `byte` is, or that `has` finds; or zero.
template <class Has>
std::size_t blank_size(char byte, Has has) {
  if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n') return 1;
  if (static_cast<std::uint8_t>(byte) < 0x80) return 0;
  for (const std::string_view blank : wide_blanks) {
    if ((blank.front() == byte || blank.back() == byte) && has(blank)) return blank.size();
  }
  return 0;
}

/// Takes one character off the front. Its code point is negative if the bytes are not UTF-8.
std::pair<UChar32, std::string_view> take_character(std::string_view& text) {
  std::size_t size = 0;
  UChar32 code_point = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): ICU's macro.
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), size, text.size(), code_point);
  const std::string_view bytes = text.substr(0, size);
  text.remove_prefix(size);
  return {code_point, bytes};
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t size = 1; size > 0 && !text.empty(); text.remove_prefix(size)) {
    size = blank_size(text.front(), [&](std::string_view blank) { return text.starts_with(blank); });
  }
  for (std::size_t size = 1; size > 0 && !text.empty(); text.remove_suffix(size)) {
    size = blank_size(text.back(), [&](std::string_view blank) { return text.ends_with(blank); });
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code_point, bytes] = take_character(text);
    if (code_point < 0x80) {
      for (const char c : bytes) result += to_lower(c);
    } else {
      icu::UnicodeString(u_tolower(code_point)).toUTF8String(result);
    }
  }
  return result;
}

std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - ('a' - 'A')) : c;
  return result;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (take_character(text).first < 0) return false;
  }
  return true;
}

std::string as_valid_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const auto [code_point, bytes] = take_character(text);
    result += code_point < 0 ? "\ufffd" : bytes;
  }
  return result;
}

std::string narrowed(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code_point, bytes] = take_character(text);
    if (code_point >= 0xff01 && code_point <= 0xff5e) {
      result += static_cast<char>(code_point - 0xff01 + '!');
    } else if (code_point == 0x2212) {
      result += '-';
    } else if (code_point == 0x2019) {
      result += '\'';
    } else if (code_point == 0xa0 || code_point == 0x2009 || code_point == 0x202f || code_point == 0x3000) {
      result += ' ';
    } else {
      result += bytes;
    }
  }
  return result;
}

std::string folded_name(std::string_view name) {
  std::string result = lower_case(narrowed(trimmed(name)));
  std::erase_if(result, [](char c) { return std::string_view(" _-\t\r\n").contains(c); });
  return result;
}

std::string excerpt(std::string_view text, std::size_t limit) {
  std::string result;
  for (std::size_t shown = 0; !text.empty() && shown < limit; ++shown) {
    const auto [code_point, bytes] = take_character(text);
    if (code_point >= ' ' && (code_point < 0x7f || code_point >= 0xa0)) {
      result += bytes;
      continue;
    }
    for (const char byte : bytes) result += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(byte));
  }
  return text.empty() ? result : result + "...";
}

std::string grouped(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", grouped(count), noun) : fmt::format("{} {}", grouped(count), plural);
}

Parsed<bool> parse_yes_no(std::string_view text) {
  constexpr std::array<std::string_view, 8> spellings = {"no", "yes", "false", "true", "n", "y", "0", "1"};
  const Parsed<std::size_t> index = parse_choice(text, spellings);
  if (!index) return std::unexpected("is not yes or no");
  return *index % 2 == 1;
}

Parsed<std::string_view> parse_storable(std::string_view text, std::size_t most_bytes) {
  if (text.size() > most_bytes) return std::unexpected(fmt::format("is over {} bytes; shorten it", most_bytes));
  if (text.contains('\0')) return std::unexpected("holds a NUL byte; remove it");
  if (!is_ascii(text) && !is_utf8(text)) return std::unexpected("is not UTF-8");
  return text;
}

Parsed<std::size_t> parse_choice(std::string_view text, std::span<const std::string_view> names) {
  auto found = std::ranges::find(names, text);
  if (found == names.end()) found = std::ranges::find(names, folded_name(text), folded_name);
  if (found == names.end()) return std::unexpected(fmt::format("is not known; use one of {}", fmt::join(names, ", ")));
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace clearday
