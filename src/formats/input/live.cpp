// Input that is read as it comes.
#include <chrono>
#include <thread>

#include "core/error.h"
#include "formats/input/bytes.h"

namespace clearday {
namespace {

constexpr Duration patience = 50 * millisecond;
constexpr std::size_t most_head_bytes = std::size_t{64} << 10;

class LiveBytes final : public Bytes {
 public:
  LiveBytes(File file, bool follows, std::function<void(Duration)> waited)
      : file_(std::move(file)), follows_(follows && file_.size()), waited_(std::move(waited)) {}

 private:
  /// A format is told by its start, so that must have a header and a row, or else one object of JSON.
  bool has_its_head() const { return lines_ >= (is_json_ ? 1 : 2) || read_ >= most_head_bytes; }

  bool can_pull_at_once() const override {
    return !has_its_head() || (follows_ ? file_.size() > read_ : file_.wait_for_input({}));
  }

  std::size_t pull(std::span<char> into) override {
    for (Duration span;; span = patience) {
      const auto start = std::chrono::steady_clock::now();
      if (follows_ && file_.size() <= read_) std::this_thread::sleep_for(std::chrono::nanoseconds(span.ns));
      if (follows_ && file_.size() < read_)
        throw Error(Code::bad_file, "the input was cut shorter while it was followed");
      if (follows_ ? file_.size() > read_ : file_.wait_for_input(span)) break;
      // A process that was stopped meanwhile has not been listening.
      waited_(std::min(span, Duration{(std::chrono::steady_clock::now() - start).count()}));
    }
    const std::size_t size = file_.read_some(into);
    if (read_ == 0 && size > 0) is_json_ = into.front() == '{';
    if (!has_its_head()) lines_ += std::ranges::count(into.first(size), '\n');
    read_ += size;
    return size;
  }

  File file_;
  bool follows_;
  std::function<void(Duration)> waited_;
  std::uint64_t read_ = 0;
  std::ptrdiff_t lines_ = 0;
  bool is_json_ = false;
};

}  // namespace

Input open_live_input(const Path& path, bool follows, std::function<void(Duration)> waited) {
  File file = File::open_input(path);
  if (file.size() && !follows) return open_input(path);
  return {path.string(), std::make_unique<LiveBytes>(std::move(file), follows, std::move(waited))};
}

}  // namespace clearday
