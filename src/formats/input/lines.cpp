#include "formats/input/lines.h"

#include <algorithm>

#include "formats/row_block.h"

namespace clearday {

void LineReader::read_more() {
  if (unread_.size() >= max_row_bytes) {
    throw Error(Code::over_limit, "{}:{}: the line is longer than {} MiB", text_.name, number_ + 1,
                max_row_bytes >> 20);
  }
  const std::size_t wanted = std::min(std::max(unread_.size(), usual_block_bytes), max_row_bytes - unread_.size());
  std::string larger(unread_.size() + wanted + padding, '\0');
  std::ranges::copy(unread_, larger.begin());
  const std::size_t size = text_.bytes->read(std::span(larger).subspan(unread_.size(), wanted));
  ended_ = text_.bytes->has_ended();
  buffer_ = std::move(larger);
  unread_ = std::string_view(buffer_).substr(0, unread_.size() + size);
}

std::optional<std::string_view> LineReader::next() {
  while (true) {
    if (!unread_.empty() && std::exchange(after_carriage_return_, false) && unread_.front() == '\n')
      unread_.remove_prefix(1);
    // Searching a stretch at a time keeps a file with only one kind of line end linear.
    std::size_t end = std::string_view::npos;
    for (std::size_t at = 0; at < unread_.size() && end == std::string_view::npos; at += 1024) {
      const std::string_view stretch = unread_.substr(at, 1024);
      const std::size_t feed = stretch.find('\n');
      const std::size_t first = std::min(feed, stretch.substr(0, feed).find('\r'));
      if (first != std::string_view::npos) end = at + first;
    }
    if (end == std::string_view::npos && !ended_) {
      read_more();
      continue;
    }
    if (unread_.empty()) return std::nullopt;
    const std::string_view line = unread_.substr(0, end);
    was_ended_ = end != std::string_view::npos;
    after_carriage_return_ = was_ended_ && unread_[end] == '\r';
    unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
    ++number_;
    return line;
  }
}

}  // namespace clearday
