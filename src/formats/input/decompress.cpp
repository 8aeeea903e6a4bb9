// zlib-ng and zstd are called directly because libarchive does not check gzip's CRC.
#include "formats/input/decompress.h"

#include <zlib-ng.h>
#include <zstd.h>

#include <vector>

#include "core/error.h"

namespace clearday {
namespace {

constexpr std::uint64_t usual_expansion = 4;
constexpr std::uint64_t most_expansion = 200;
constexpr std::uint64_t always_allowed_bytes = std::uint64_t{256} << 20;
constexpr std::uint64_t most_piped_bytes = std::uint64_t{256} << 30;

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

class ExpansionGuard final : public Bytes {
 public:
  ExpansionGuard(Input unpacked, std::uint64_t limit) : unpacked_(std::move(unpacked)), limit_(limit) {}

 private:
  std::size_t pull(std::span<char> into) override {
    const std::size_t size = unpacked_.bytes->read(into);
    total_ += size;
    if (total_ <= limit_) return size;
    throw Error(Code::over_limit,
                "{} unpacks to over {} MiB, more than its size allows; if it is sound, unpack it first", unpacked_.name,
                limit_ >> 20);
  }

  Input unpacked_;
  std::uint64_t limit_;
  std::uint64_t total_ = 0;
};

bool is_gzip(std::string_view head) { return head.starts_with("\x1f\x8b"); }

}  // namespace

bool is_compressed(std::string_view head) {
  // pzstd starts with a skippable frame.
  return is_gzip(head) || head.starts_with("\x28\xb5\x2f\xfd") || head.starts_with("\x50\x2a\x4d\x18");
}

Input decompressed(Input input) {
  if (input.expected_size) *input.expected_size *= usual_expansion;
  return is_gzip(input.bytes->peek(2)) ? std::move(input).through<Gzip>() : std::move(input).through<Zstd>();
}

Input guard_expansion(Input unpacked, std::optional<std::uint64_t> packed_size) {
  const std::uint64_t limit =
      packed_size ? std::max(always_allowed_bytes, *packed_size * most_expansion) : most_piped_bytes;
  return std::move(unpacked).through<ExpansionGuard>(limit);
}

}  // namespace clearday
