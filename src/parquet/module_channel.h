// The socket between a SQL session and its engine. A query is a text, and an empty one asks for a new database. Its
// answer is an error's text; and if that is empty, an Arrow stream and then a second such text.
#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <sys/socket.h>

#include <optional>

namespace clearday {

inline constexpr int out_of_memory_status = 77;

class Channel final : public arrow::io::InputStream, public arrow::io::OutputStream {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  bool write_text(std::string_view text) {
    const std::size_t size = text.size();
    return Write(&size, sizeof size).ok() && Write(text.begin(), std::ssize(text)).ok();
  }

  /// Nothing if the other side has gone.
  std::optional<std::string> read_text() {
    std::size_t size = 0;
    if (!Read(sizeof size, &size).ok()) return std::nullopt;
    std::string text(size, '\0');
    return Read(std::ssize(text), text.data()).ok() ? std::optional(text) : std::nullopt;
  }

  arrow::Status Write(const void* data, std::int64_t size) override {
    position_ += size;
    return transfer(size, [&](std::size_t done, std::size_t left) {
      return send(descriptor_, static_cast<const char*>(data) + done, left, MSG_NOSIGNAL);
    });
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* into) override {
    ARROW_RETURN_NOT_OK(transfer(size, [&](std::size_t done, std::size_t left) {
      return recv(descriptor_, static_cast<char*>(into) + done, left, 0);
    }));
    return size;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(size));
    ARROW_RETURN_NOT_OK(Read(size, buffer->mutable_data()));
    return buffer;
  }

  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  static arrow::Status transfer(std::int64_t size, auto some) {
    for (std::int64_t done = 0; done < size;) {
      const std::int64_t moved = some(static_cast<std::size_t>(done), static_cast<std::size_t>(size - done));
      if (moved == 0 || (moved < 0 && errno != EINTR)) return arrow::Status::IOError("the other side has gone");
      done += std::max<std::int64_t>(moved, 0);
    }
    return arrow::Status::OK();
  }

  int descriptor_;
  std::int64_t position_ = 0;
};

}  // namespace clearday
