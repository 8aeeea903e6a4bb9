// Files on a local disk. Every failed call throws an Error that names the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/time.h"

namespace clearday {

using Path = std::filesystem::path;

/// Takes a file's content, piece by piece.
using Sink = std::function<void(std::string_view)>;

class File {
 public:
  /// A user's file, so that one which cannot be opened is a refusal.
  static File open_input(const Path& path);
  static File create(const Path& path);
  /// Keeps what it holds. Refuses a file that another process has opened in this way.
  static File append_alone(const Path& path);

  /// A file with no name, whose space comes back however the process ends.
  static File scratch(const Path& folder);

  /// Waits until no other process holds the folder, and holds it until destroyed.
  static File lock_folder(const Path& folder);
  /// Nothing if someone holds it, or it is gone.
  static std::optional<File> try_lock_folder(const Path& folder);

  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  /// Whether `read_some` would return at once, now or within that time.
  bool wait_for_input(Duration longest) const;
  /// Zero at the end of the file.
  std::size_t read_some(std::span<char> into);
  /// Passes on all that is left.
  void read_all(const Sink& sink);
  void read_at(std::uint64_t offset, std::span<char> into) const;

  void append(std::string_view bytes) { append({&bytes, 1}); }
  void append(std::span<const std::string_view> pieces);
  std::uint64_t appended_bytes() const { return appended_bytes_; }

  void cut_at(std::uint64_t size);

  /// Nothing for a pipe.
  std::optional<std::uint64_t> size() const;
  void sync() const;
  /// Has the disk begin on what was appended, so that `sync` finds less to do.
  void start_writing_out() const;
  /// Whether a process of this machine has it open for writing, as far as the system will say.
  bool has_a_writer() const;

  /// A name by which this process can open it again, though it has no other.
  Path path_while_open() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

  /// A second descriptor, for a library that will close it.
  int duplicate() const;

 private:
  friend void sync_path(const Path& path);
  friend void sync_file_system(const Path& folder);
  File(int descriptor, std::string name, std::string_view action);
  [[noreturn]] void fail(std::string_view action) const;

  int descriptor_;
  std::string name_;
  std::uint64_t appended_bytes_ = 0;
};

/// Makes a file's content, or a folder's list of names, durable.
void sync_path(const Path& path);

/// Makes the folder and any above it, durably.
void make_folders(const Path& folder);

/// `later` is for many small files, and leaves it to one call of `sync_file_system`.
enum class Sync : std::uint8_t { now, later };
void sync_file_system(const Path& folder);

/// A file that is written under another name and appears whole or not at all.
/// The caller keeps other writers out of the folder.
class StagedFile {
 public:
  explicit StagedFile(Path destination);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const Path& staging_path() const { return staging_path_; }

  /// Gives the files their names, durably. An interruption comes before the first or after the last.
  static void publish(std::initializer_list<const StagedFile*> files, Sync sync = Sync::now);

 private:
  Path destination_;
  Path staging_path_;
};

/// A new folder that only this user can read, which is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent = std::filesystem::temp_directory_path());
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Writes a StagedFile with all that `produce` gives to its sink.
void write_whole(const Path& path, const std::function<void(const Sink&)>& produce, Sync sync = Sync::now);

/// For a process that is about to end on a signal. No file can be staged or published afterwards.
void abandon_staged_files();

}  // namespace clearday
