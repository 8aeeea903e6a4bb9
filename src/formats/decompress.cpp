// zlib-ng and zstd are called directly because libarchive does not check gzip's CRC.
#include "formats/decompress.h"

#include <zlib-ng.h>
#include <zstd.h>

#include <vector>

#include "core/error.h"

namespace clearday {
namespace {

constexpr std::uint64_t usual_expansion = 4;

class Decompressor : public Bytes {
 protected:
  explicit Decompressor(Input packed) : packed_(std::move(packed)) {}

  [[noreturn]] void refuse(std::string_view why) const {
    throw Error(Code::bad_file, "{}: the compressed data is damaged ({}); get the file again", packed_.name, why);
  }

  struct Step {
    std::size_t taken = 0;
    std::size_t made = 0;
    bool ends_frame = false;
  };

 private:
  virtual Step step(std::span<const char> from, std::span<char> into) = 0;

  std::size_t pull(std::span<char> into) override {
    while (true) {
      if (unread_.empty()) unread_ = std::span(buffer_).first(packed_.bytes->read(buffer_));
      if (unread_.empty() && between_frames_) return 0;
      const Step done = step(unread_, into);
      if (done.taken == 0 && done.made == 0 && !done.ends_frame) refuse("it ends too soon");
      unread_ = unread_.subspan(done.taken);
      between_frames_ = done.ends_frame;
      if (done.made > 0) return done.made;
    }
  }

  Input packed_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{128} << 10);
  std::span<const char> unread_;
  bool between_frames_ = false;
};

class Gzip final : public Decompressor {
 public:
  explicit Gzip(Input packed) : Decompressor(std::move(packed)) {
    if (zng_inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { zng_inflateEnd(&stream_); }

 private:
  Step step(std::span<const char> from, std::span<char> into) override {
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(from.data());
    stream_.avail_in = static_cast<std::uint32_t>(from.size());
    stream_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    stream_.avail_out = static_cast<std::uint32_t>(into.size());
    const int status = zng_inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      refuse(stream_.msg != nullptr ? stream_.msg : "gzip cannot read it");
    }
    const Step done{from.size() - stream_.avail_in, into.size() - stream_.avail_out, status == Z_STREAM_END};
    if (done.ends_frame) zng_inflateReset(&stream_);
    return done;
  }

  zng_stream stream_{};
};

class Zstd final : public Decompressor {
 public:
  explicit Zstd(Input packed) : Decompressor(std::move(packed)) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  Step step(std::span<const char> from, std::span<char> into) override {
    ZSTD_inBuffer in{from.data(), from.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) refuse(ZSTD_getErrorName(status));
    return {in.pos, out.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

}  // namespace

Input decompressed(Input input) {
  const std::string_view magic = input.bytes->peek(4);
  const bool gzip = magic.starts_with("\x1f\x8b");
  // pzstd starts with a skippable frame.
  if (!gzip && magic != "\x28\xb5\x2f\xfd" && magic != "\x50\x2a\x4d\x18") return input;
  if (input.expected_size) *input.expected_size *= usual_expansion;
  return gzip ? std::move(input).through<Gzip>() : std::move(input).through<Zstd>();
}

}  // namespace clearday
