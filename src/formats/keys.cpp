#include "formats/keys.h"

namespace clearday {

// Parts are joined by "|". Escaping keeps ("a|b", "c") apart from ("a", "b|c").
const KeyJoiner::Keys& KeyJoiner::joined(std::span<const Keys> texts, std::span<const std::size_t> fields,
                                         std::span<const std::uint8_t> rows) {
  text_.clear();
  RecordBatch::Values<std::size_t> ends{};
  for (const std::uint8_t row : rows) {
    const std::size_t start = text_.size();
    for (const std::size_t field : fields) {
      const std::string_view part = texts[field][row];
      if (part.contains('|') || part.contains('\\')) [[unlikely]] {
        for (const char c : part) text_.append(c == '|' || c == '\\' ? "\\" : "") += c;
      } else {
        text_ += part;
      }
      text_ += '|';
    }
    const std::size_t size = text_.size() - start;
    if (size > 2 * max_row_bytes) throw Error(Code::over_limit, "a key is over 32 MiB");
    text_.resize(size == fields.size() ? start : text_.size() - 1);
    ends[row] = text_.size();
  }
  text_.append(zero_bytes.size(), '\0');
  std::size_t start = 0;
  for (const std::uint8_t row : rows) {
    keys_[row] = std::string_view(text_).substr(start, ends[row] - start);
    start = ends[row];
  }
  return keys_;
}

}  // namespace clearday
