// New files for the book. They are written aside, and count only once the change that lists them commits.
#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "store/book.h"

namespace clearday {

/// Removes what it has not published, and what killed processes have left.
class Staging {
 public:
  class Output {
   public:
    Output(std::string name, Path path) : name_(std::move(name)), path_(std::move(path)), file_(File::create(path_)) {}

    void write(std::string_view bytes);
    void discard() { name_.clear(); }
    /// Makes it durable.
    void close();

    const Path& path() const { return path_; }
    const std::string& checksum() const { return checksum_; }

   private:
    friend Staging;
    void flush(std::string_view more);

    std::string name_;
    Path path_;
    std::optional<File> file_;
    std::string buffer_;
    Digest digest_;
    std::string checksum_;
  };

  explicit Staging(const Book& book);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// In no other file's name.
  const std::string& token() const { return token_; }
  const Path& folder() const { return folder_; }

  /// `name` is relative to the book. One with no name is never published. Any thread may call it.
  Output& create(std::string name);

  /// Every output is closed by now. It comes before the change, so that nobody waits while the files travel.
  void upload();
  void publish(Change& change);

 private:
  Path home_;
  FileStore store_;
  /// Those that are in a remote store, and that no change has listed.
  std::vector<std::string> unlisted_;
  bool is_uploaded_ = false;
  std::string token_ = random_hex(8);
  Path folder_;
  std::optional<File> lock_;
  std::mutex mutex_;
  std::deque<Output> outputs_;
};

}  // namespace clearday
