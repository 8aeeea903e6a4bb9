// Finds the fields and records of delimited text, 64 bytes at a time. This is the product's only CSV reader.
//
// Quoting is RFC 4180's, with one leniency: a quote inside an unquoted field is an ordinary character.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace clearday {

/// How far past the text the scanner may read, and past its results it may write.
inline constexpr std::size_t scanner_padding = 128;

struct Dialect {
  char separator = ',';
  char newline = '\n';
  /// If set, a separator counts only when this character follows it, and quotes are ordinary characters.
  char field_prefix = '\0';
};

/// The whole records at the start of a text.
struct Frame {
  std::size_t size = 0;
  std::size_t newlines = 0;
};

/// `text` starts at a record. This pass is several times quicker than `index`, so one thread can cut blocks for many.
Frame frame(std::string_view text, Dialect dialect);

struct RecordEnd {
  /// Fields and newlines from the start of the text up to and including this record's.
  std::uint32_t fields;
  std::uint32_t newlines;
};

struct Index {
  static constexpr std::size_t nowhere = ~std::size_t{0};

  std::size_t records = 0;
  bool ascii = true;
  bool has_doubled_quotes = false;
  /// No field starts or ends with a quote, a blank or a byte outside ASCII, but for the CR of a CRLF.
  bool bare = true;
  /// The first character other than a blank that follows a closing quote inside its field.
  std::size_t text_after_quote = nowhere;
};

/// Writes the offset of the separator or newline that ends each field, and the end of each record.
/// Each array needs room for one element per byte of `text`, plus the padding.
/// `doubled_quotes` has one for each 64 bytes, which is set where they hold the second quote of a pair.
Index index(std::string_view text, Dialect dialect, std::uint32_t* field_ends, RecordEnd* record_ends,
            bool* doubled_quotes);

}  // namespace clearday
