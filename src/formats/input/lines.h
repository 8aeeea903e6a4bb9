#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"
#include "formats/input/bytes.h"

namespace clearday {

/// Reads a text line by line. A line ends with LF, CRLF or CR.
class LineReader {
 public:
  /// How far past a line's end it may be read.
  static constexpr std::size_t padding = 64;

  explicit LineReader(Input text) : text_(std::move(text)) {}

  /// Without its line end. Valid until the next call.
  std::optional<std::string_view> next();

  /// Whether `next` would not have to wait for live input.
  bool is_ready() const {
    return ended_ || unread_.find('\n', after_carriage_return_ ? 1 : 0) != std::string_view::npos ||
           text_.bytes->is_ready();
  }

  /// Of the last line given, from 1.
  std::uint64_t number() const { return number_; }

  /// Whether the last line given had a line end.
  bool was_ended() const { return was_ended_; }

  /// Refuses the file, at the last line given.
  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(Code::bad_file, "{}:{}: {}", text_.name, number_, why);
  }

 private:
  void read_more();

  Input text_;
  std::string buffer_;
  std::string_view unread_;
  bool ended_ = false;
  bool was_ended_ = false;
  bool after_carriage_return_ = false;
  std::uint64_t number_ = 0;
};

}  // namespace clearday
