#include "formats/input/bytes.h"

#include <algorithm>

namespace clearday {
namespace {

class FileBytes final : public Bytes {
 public:
  FileBytes(File file, std::atomic<std::uint64_t>* progress) : file_(std::move(file)), progress_(progress) {}

 private:
  std::size_t pull(std::span<char> into) override {
    const std::size_t count = file_.read_some(into);
    if (progress_ != nullptr) progress_->fetch_add(count, std::memory_order_relaxed);
    return count;
  }

  File file_;
  std::atomic<std::uint64_t>* progress_;
};

class StretchBytes final : public Bytes {
 public:
  StretchBytes(const Path& path, std::uint64_t start, std::uint64_t end)
      : file_(File::open_input(path)), next_(start), end_(end) {}

 private:
  std::size_t pull(std::span<char> into) override {
    const std::size_t count = std::min(into.size(), end_ - next_);
    file_.read_at(std::exchange(next_, next_ + count), into.first(count));
    return count;
  }

  File file_;
  std::uint64_t next_;
  std::uint64_t end_;
};

}  // namespace

std::string_view Bytes::peek(std::size_t size) {
  if (peeked_.size() < size) {
    std::string more(size, '\0');
    more.resize(read(more));
    peeked_ = std::move(more);
  }
  return std::string_view(peeked_).substr(0, size);
}

std::size_t Bytes::read(std::span<char> into) {
  std::size_t filled = peeked_.copy(into.data(), into.size());
  skip(filled);
  while (filled < into.size() && !is_drained_ && (filled == 0 || can_pull_at_once())) {
    const std::size_t count = pull(into.subspan(filled));
    is_drained_ = count == 0;
    filled += count;
  }
  return filled;
}

Input open_input(const Path& path, std::atomic<std::uint64_t>* progress) {
  File file = File::open_input(path);
  const std::optional<std::uint64_t> size = file.size();
  return {path.string(), std::make_unique<FileBytes>(std::move(file), progress), size, size ? path : Path()};
}

std::unique_ptr<Bytes> open_stretch(const Path& path, std::uint64_t start, std::uint64_t end) {
  return std::make_unique<StretchBytes>(path, start, end);
}

File Input::into_file() && {  // NOLINT(readability-make-member-function-const): it uses up the bytes.
  if (!file.empty()) return File::open_input(file);
  File copy = File::scratch(std::filesystem::temp_directory_path());
  std::string buffer(std::size_t{256} << 10, '\0');
  while (const std::size_t size = bytes->read(buffer)) copy.append({buffer.data(), size});
  return copy;
}

}  // namespace clearday
