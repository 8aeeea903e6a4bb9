// The bytes of a user's file, and the layers that take off its compression and encoding.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/file.h"
#include "core/time.h"

struct UConverter;

namespace clearday {

/// A stream that can be looked into before it is read, so that pipes work as files do.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  virtual ~Bytes() = default;

  /// The next `size` bytes, or all that are left, which stay unread. Valid until the next call.
  std::string_view peek(std::size_t size);

  /// Fills `into`, unless the stream ends first. A live one gives what has come, and waits only if nothing has.
  std::size_t read(std::span<char> into);

  /// Whether nothing is left but what `peek` has shown, and whether not even that is.
  bool is_drained() const { return is_drained_; }
  bool has_ended() const { return is_drained_ && peeked_.empty(); }
  /// Whether `read` would not have to wait.
  bool is_ready() const { return !peeked_.empty() || can_pull_at_once(); }

  /// Passes over bytes that `peek` has shown.
  void skip(std::size_t size) { peeked_.erase(0, size); }

 private:
  /// At least one byte, or zero at the end.
  virtual std::size_t pull(std::span<char> into) = 0;

  virtual bool can_pull_at_once() const { return true; }

  std::string peeked_;
  bool is_drained_ = false;
};

class Table;
struct TableRequest;

/// Rows that are in no file, such as an Arrow stream or messages.
using TableMaker = std::function<std::unique_ptr<Table>(const TableRequest&)>;

struct Input {
  /// As messages show it.
  std::string name;
  std::unique_ptr<Bytes> bytes;
  /// Roughly how many there are. Nothing for a pipe.
  std::optional<std::uint64_t> expected_size;
  /// The file on disk that holds just these bytes, if there is one.
  Path file;
  /// Whether it has been turned into UTF-8, or was marked as such.
  bool decoded = false;
  /// In the place of `bytes`.
  TableMaker rows;

  /// Puts a layer such as a decompressor, made from this input and `args`, on top of it.
  template <class Layer, class... Args>
  Input through(Args&&... args) && {
    Input layered{name, nullptr, expected_size};
    layered.bytes = std::make_unique<Layer>(std::move(*this), std::forward<Args>(args)...);
    return layered;
  }

  /// For formats that are read from their end. Copies the bytes to a temporary file unless they are on disk.
  File into_file() &&;
};

/// Opens a file or a pipe. Adds what it reads to `progress`.
Input open_input(const Path& path, std::atomic<std::uint64_t>* progress = nullptr);

/// The bytes of a file from `start` up to `end`.
std::unique_ptr<Bytes> open_stretch(const Path& path, std::uint64_t start, std::uint64_t end);

/// As `open_input`, for rows that are to be taken as they come. `waited` is told of each short while in which none has.
Input open_live_input(const Path& path, bool follows, std::function<void(Duration)> waited);

/// As UTF-8 with no byte-order mark. A mark in the file outranks `encoding`; with neither, the bytes pass unchanged.
Input as_text(Input input, const std::string& encoding);

/// Turns single cells into UTF-8, for formats that must be cut before they are decoded. One for each thread.
class CellDecoder {
 public:
  explicit CellDecoder(const std::string& encoding);

  /// Nothing if the bytes are not valid.
  std::optional<std::string> operator()(std::string_view bytes) const;

 private:
  std::shared_ptr<UConverter> converter_;
};

}  // namespace clearday
