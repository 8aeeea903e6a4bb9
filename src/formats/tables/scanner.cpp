#include "formats/tables/scanner.h"

#include <array>
#include <bit>
#include <span>

// Highway compiles this file once for each instruction set and picks one when the program runs.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/tables/scanner.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clearday::HWY_NAMESPACE {
namespace {

namespace simd = hwy::HWY_NAMESPACE;

/// One bit for each of 64 bytes, the first in the lowest.
using Bits = std::uint64_t;

constexpr simd::CappedTag<std::uint8_t, 64> lanes;

template <class Test>
HWY_INLINE Bits bits_where(const char* bytes, Test test) {
  Bits bits = 0;
  for (std::size_t at = 0; at < 64; at += simd::Lanes(lanes)) {
    bits |= simd::BitsFromMask(lanes, test(simd::LoadU(lanes, reinterpret_cast<const std::uint8_t*>(bytes + at))))
            << at;
  }
  return bits;
}

struct Equals {
  char wanted;
  HWY_INLINE auto operator()(simd::Vec<decltype(lanes)> bytes) const {
    return simd::Eq(bytes, simd::Set(lanes, static_cast<std::uint8_t>(wanted)));
  }
};

/// As signed numbers, bytes outside ASCII are below all others.
struct Below {
  std::int8_t limit;
  HWY_INLINE auto operator()(simd::Vec<decltype(lanes)> bytes) const {
    constexpr simd::RebindToSigned<decltype(lanes)> signed_lanes;
    return simd::RebindMask(lanes, simd::Lt(simd::BitCast(signed_lanes, bytes), simd::Set(signed_lanes, limit)));
  }
};

/// Each bit becomes the parity of the bits up to and including it.
HWY_INLINE Bits running_parity(Bits bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  constexpr simd::Full128<std::uint64_t> pair;
  return simd::GetLane(simd::CLMulLower(simd::Set(pair, bits), simd::Set(pair, ~Bits{0})));
#else
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

struct Word {
  Bits valid = 0;
  Bits newlines = 0;
  Bits field_ends = 0;
  Bits doubled_quotes = 0;
  /// What follows a closing quote and neither ends the field nor doubles the quote.
  Bits after_closing_quotes = 0;
};

/// Classifies a text word by word, carrying the state of quoting from each to the next.
class WordReader {
 public:
  WordReader(std::string_view text, Dialect dialect) : text_(text), dialect_(dialect) {}

  /// Calls `visit` with the offset of each word, and the word.
  template <class Visit>
  HWY_INLINE void read_all(Visit visit) {
    std::size_t at = 0;
    for (; at + 64 <= text_.size(); at += 64) visit(at, read(at, ~Bits{0}));
    if (at < text_.size()) visit(at, read(at, (Bits{1} << (text_.size() - at)) - 1));
  }

 private:
  HWY_INLINE Word read(std::size_t at, Bits valid) {
    const char* bytes = text_.data() + at;
    Word word;
    word.valid = valid;
    word.newlines = bits_where(bytes, Equals{dialect_.newline}) & word.valid;
    const Bits separators = bits_where(bytes, Equals{dialect_.separator}) & word.valid;
    if (dialect_.field_prefix != '\0') {
      word.field_ends = word.newlines | (separators & bits_where(bytes + 1, Equals{dialect_.field_prefix}));
      return word;
    }
    word.field_ends = word.newlines | separators;
    const Bits quotes = bits_where(bytes, Equals{'"'}) & word.valid;
    if ((quotes | inside_ | after_closing_quote_) != 0) apply_quotes(quotes, word);
    after_field_end_ = word.field_ends >> 63;
    return word;
  }

  HWY_INLINE void apply_quotes(Bits quotes, Word& word) {
    const Bits field_starts = (word.field_ends << 1) | after_field_end_;
    while (true) {
      const Bits inside = running_parity(quotes) ^ inside_;
      const Bits closing = quotes & ~inside;
      const Bits after_closing = (closing << 1) | after_closing_quote_;
      const Bits stray = quotes & inside & ~field_starts & ~after_closing;
      if (HWY_UNLIKELY(stray != 0)) {
        // Only the first is certain: it has upset the parity of all after it.
        quotes ^= stray & -stray;
        continue;
      }
      word.doubled_quotes = after_closing & quotes;
      word.after_closing_quotes = after_closing & ~quotes & ~word.field_ends & word.valid;
      word.field_ends &= ~inside;
      after_closing_quote_ = closing >> 63;
      inside_ = -(inside >> 63);
      return;
    }
  }

  std::string_view text_;
  Dialect dialect_;
  Bits inside_ = 0;
  Bits after_closing_quote_ = 0;
  Bits after_field_end_ = 1;
};

HWY_INLINE std::uint32_t count(Bits bits) { return static_cast<std::uint32_t>(std::popcount(bits)); }

/// Writes in fixed batches, past the last bit, because a loop's exit would be mispredicted.
HWY_INLINE void write_offsets(Bits bits, std::uint32_t base, std::uint32_t* out) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // These processors gather the offsets in one instruction.
  constexpr simd::Repartition<std::uint32_t, decltype(lanes)> wide;
  auto offsets = simd::CompressBits(simd::Iota(lanes, 0), reinterpret_cast<const std::uint8_t*>(&bits));
  for (const std::uint32_t* end = out + count(bits);; offsets = simd::SlideDownLanes(lanes, offsets, 16)) {
    simd::StoreU(simd::Add(simd::PromoteTo(wide, simd::LowerHalf(simd::LowerHalf(offsets))), simd::Set(wide, base)),
                 wide, out);
    if ((out += 16) >= end) return;
  }
#else
  do {
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      // With the top bit set, the compiler need not branch on zero.
      out[i] = base + static_cast<std::uint32_t>(std::countr_zero(bits | (Bits{1} << 63)));
      bits &= bits - 1;
    }
    out += 8;
  } while (bits != 0);
#endif
}

HWY_NOINLINE std::size_t first_text_after_quote(std::string_view text, std::size_t base, Bits suspects,
                                                Dialect dialect) {
  for (; suspects != 0; suspects &= suspects - 1) {
    std::size_t at = base + static_cast<std::size_t>(std::countr_zero(suspects));
    const auto ends_field = [&] { return text[at] == dialect.newline || text[at] == dialect.separator; };
    while (at < text.size() && !ends_field() && (text[at] == '\r' || text[at] == ' ' || text[at] == '\t')) ++at;
    if (at < text.size() && !ends_field()) return at;
  }
  return Index::nowhere;
}

/// The first and last byte of each field, but for the CR of a CRLF.
HWY_INLINE Bits field_edges(const char* bytes, bool starts_text, const Word& word, Dialect dialect) {
  const Bits before_newline = bits_where(bytes + 1, Equals{dialect.newline});
  const Bits last = before_newline | bits_where(bytes + 1, Equals{dialect.separator});
  const bool starts_field = starts_text || bytes[-1] == dialect.separator || bytes[-1] == dialect.newline;
  return (last | (word.field_ends << 1) | (starts_field ? 1U : 0U)) &
         ~(bits_where(bytes, Equals{'\r'}) & before_newline);
}

HWY_FLATTEN Frame frame_from_start(std::string_view text, Dialect dialect) {
  std::size_t newlines = 0;
  std::size_t last_at = 0;
  Bits last_ends = 0;
  WordReader(text, dialect).read_all([&](std::size_t at, const Word& word) HWY_ATTR {
    const Bits ends = word.newlines & word.field_ends;
    newlines += count(word.newlines);
    last_at = ends != 0 ? at : last_at;
    last_ends = ends != 0 ? ends : last_ends;
  });
  const std::size_t size = last_at + static_cast<std::size_t>(std::bit_width(last_ends));
  for (const char byte : text.substr(size)) newlines -= byte == dialect.newline ? 1 : 0;
  return {size, newlines};
}

/// A place near the end at which a field starts, whatever came before; or zero. A lone quote after ordinary text either
/// closes its field or is text in an unquoted one, so a separator that follows it is outside quotes.
std::size_t certain_field_start(std::string_view text, Dialect dialect) {
  constexpr std::size_t searched_bytes = 4096;
  const auto ends_field = [&](char c) { return c == dialect.separator || c == dialect.newline; };
  if (dialect.field_prefix != '\0' || text.size() < 8) return 0;
  const std::size_t from = std::max(text.size() / 2, text.size() - std::min(text.size(), searched_bytes));
  for (std::size_t at = text.find('"', from); at < text.size() - 1; at = text.find('"', at + 1)) {
    if (ends_field(text[at + 1]) && !ends_field(text[at - 1]) && text[at - 1] != '"') return at + 2;
  }
  return 0;
}

Frame frame_text(std::string_view text, Dialect dialect) {
  const std::size_t start = certain_field_start(text, dialect);
  Frame whole = start == 0 ? Frame{} : frame_from_start(text.substr(start), dialect);
  if (whole.size == 0) return frame_from_start(text, dialect);

  std::size_t at = 0;
  for (; at + 64 <= start; at += 64) whole.newlines += count(bits_where(text.data() + at, Equals{dialect.newline}));
  for (; at < start; ++at) whole.newlines += text[at] == dialect.newline ? 1U : 0U;
  return {start + whole.size, whole.newlines};
}

/// Turns words into offsets, some at a time. Apart from classifying them, each loop's chain of dependencies is short.
class OffsetWriter {
 public:
  OffsetWriter(std::uint32_t* field_ends, RecordEnd* record_ends)
      : field_ends_(field_ends), record_ends_(record_ends) {}

  HWY_INLINE void add(std::size_t at, const Word& word) {
    const std::size_t slot = at / 64 % words_.size();
    words_[slot] = {word.field_ends, word.newlines};
    if (HWY_UNLIKELY(slot + 1 == words_.size())) write(words_.size());
  }

  /// Gives the number of records.
  std::size_t finish(std::size_t text_size) {
    write((text_size + 63) / 64 % words_.size());
    return records_;
  }

 private:
  HWY_NOINLINE void write(std::size_t size) {
    auto [fields, newlines] = totals_;
    std::size_t records = records_;
    std::uint32_t at = at_;
    for (const auto [field_ends, all_newlines] : std::span(words_).first(size)) {
      write_offsets(field_ends, at, field_ends_ + fields);
      Bits ends = all_newlines & field_ends;
      do {
        const Bits through_end = ends ^ (ends - 1);
        record_ends_[records] = {fields + count(field_ends & through_end),
                                 newlines + count(all_newlines & through_end)};
        records += ends != 0 ? 1 : 0;
        ends &= ends - 1;
      } while (ends != 0);
      fields += count(field_ends);
      newlines += count(all_newlines);
      at += 64;
    }
    totals_ = {fields, newlines};
    records_ = records;
    at_ = at;
  }

  std::uint32_t* field_ends_;
  RecordEnd* record_ends_;
  std::array<std::pair<Bits, Bits>, 128> words_;
  RecordEnd totals_{0, 0};
  std::size_t records_ = 0;
  std::uint32_t at_ = 0;
};

HWY_FLATTEN Index index_text(std::string_view text, Dialect dialect, std::uint32_t* field_ends, RecordEnd* record_ends,
                             bool* doubled_quotes) {
  Index result{.bare = dialect.field_prefix == '\0'};
  OffsetWriter offsets(field_ends, record_ends);
  Bits non_ascii = 0;
  WordReader(text, dialect).read_all([&](std::size_t at, const Word& word) HWY_ATTR {
    offsets.add(at, word);
    const char* bytes = text.data() + at;
    if (!result.bare) {
      non_ascii |= bits_where(bytes, Below{0}) & word.valid;
    } else if (const Bits unusual = bits_where(bytes, Below{'"' + 1}) & ~word.field_ends & word.valid; unusual != 0) {
      non_ascii |= bits_where(bytes, Below{0}) & word.valid;
      result.bare = (unusual & field_edges(bytes, at == 0, word, dialect)) == 0;
    }
    if (HWY_UNLIKELY(word.doubled_quotes != 0)) doubled_quotes[at / 64] = result.has_doubled_quotes = true;
    if (word.after_closing_quotes != 0 && result.text_after_quote == Index::nowhere) {
      result.text_after_quote = first_text_after_quote(text, at, word.after_closing_quotes, dialect);
    }
  });
  result.records = offsets.finish(text.size());
  result.ascii = non_ascii == 0;
  return result;
}

}  // namespace
}  // namespace clearday::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clearday {

HWY_EXPORT(frame_text);
HWY_EXPORT(index_text);

Frame frame(std::string_view text, Dialect dialect) { return HWY_DYNAMIC_DISPATCH(frame_text)(text, dialect); }

Index index(std::string_view text, Dialect dialect, std::uint32_t* field_ends, RecordEnd* record_ends,
            bool* doubled_quotes) {
  return HWY_DYNAMIC_DISPATCH(index_text)(text, dialect, field_ends, record_ends, doubled_quotes);
}

}  // namespace clearday
#endif
