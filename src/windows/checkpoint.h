// What lets a live run that was killed go on, with each result in its output once.
#pragma once

#include <optional>
#include <string>

#include "windows/events.h"

namespace clearday {

/// How many good rows have been read, and a hash of them.
struct InputPosition {
  std::uint64_t rows = 0;
  std::uint64_t hash = 0;

  void add(EventBatch& batch, std::size_t row);
  friend bool operator==(InputPosition, InputPosition) = default;
};

struct Checkpoint {
  InputPosition position;
  /// What the two outputs held then, durably. Anything after is cut off and written again.
  std::uint64_t results_size = 0;
  std::uint64_t aside_size = 0;
  std::string state;
};

/// Nothing if there is no such file. Refuses one that is damaged, or was made with other settings.
std::optional<Checkpoint> read_checkpoint(const Path& path, std::string_view settings);
void write_checkpoint(const Path& path, std::string_view settings, const Checkpoint& checkpoint);

/// A file that one run at a time appends to, or else a sink.
class LiveOutput {
 public:
  LiveOutput(std::optional<Path> path, Sink sink);

  /// Refuses a file that is shorter.
  void start_at(std::uint64_t size);
  void flush(bool durably);
  std::uint64_t size() const { return flushed_ + text.size(); }

  /// What is still to be flushed.
  std::string text;

 private:
  std::optional<Path> path_;
  std::optional<File> file_;
  Sink sink_;
  std::uint64_t flushed_ = 0;
};

}  // namespace clearday
