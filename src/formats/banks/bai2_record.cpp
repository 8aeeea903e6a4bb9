#include "formats/banks/bai2_record.h"

#include "core/text.h"
#include "formats/row_block.h"

namespace clearday {
namespace {

bool starts_record(std::string_view text) {
  return text.size() >= 3 && all_digits(text.substr(0, 2)) && text[2] == ',';
}

}  // namespace

std::string_view Bai2Record::next_field() {
  if (at_end()) return {};
  const std::string_view rest = std::string_view(parts_[part_]).substr(offset_);
  const std::size_t comma = rest.find(',');
  if (comma != std::string_view::npos) {
    offset_ += comma + 1;
    return trimmed(rest.substr(0, comma));
  }
  ++part_;
  offset_ = 0;
  // A line that ends with its comma, and no slash, leaves the field to the next.
  if (rest.empty()) return next_field();
  return trimmed(rest.substr(0, rest.size() - (rest.ends_with('/') ? 1 : 0)));
}

std::string Bai2Record::rest_as_text() {
  std::string text;
  for (; !at_end(); ++part_) text.append(text.empty() ? "" : " ").append(parts_[part_], std::exchange(offset_, 0));
  if (text.ends_with('/')) text.pop_back();
  return text;
}

std::string_view Bai2Reader::peek() {
  while (rest_of_line_.empty()) {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) break;
    rest_of_line_ = trimmed(*line);
    if (rest_of_line_ == "\x1a") rest_of_line_ = {};
  }
  return rest_of_line_;
}

std::optional<Bai2Record> Bai2Reader::next() {
  if (peek().empty()) return std::nullopt;
  Bai2Record record;
  record.code = rest_of_line_.substr(0, 2);
  record.line = lines_.number();
  std::size_t bytes = 0;
  if (!starts_record(rest_of_line_))
    lines_.refuse("the line does not start with a record's code, such as 16; get the file again");
  const bool has_text = record.code == "16";
  do {
    // A line break in text needs no 88 at some banks.
    const std::size_t code_size = starts_record(rest_of_line_) ? 3 : 0;
    // Some banks put several records on a line. Only a 16 has text, in which a slash ends nothing.
    std::size_t end = rest_of_line_.find('/');
    while (end != std::string_view::npos && (has_text || !starts_record(trimmed(rest_of_line_.substr(end + 1, 200)))))
      end = rest_of_line_.find('/', end + 1);
    const std::size_t size = end == std::string_view::npos ? rest_of_line_.size() : end + 1;
    record.parts_.emplace_back(size > code_size ? rest_of_line_.substr(code_size, size - code_size) : "/");
    rest_of_line_ = trimmed(rest_of_line_.substr(size));
    bytes += size;
    if (bytes > max_row_bytes / 16) lines_.refuse("the record is over 1 MiB; get the file again");
  } while (peek().starts_with("88,") || (has_text && !peek().empty() && !starts_record(peek())));
  return record;
}

}  // namespace clearday
