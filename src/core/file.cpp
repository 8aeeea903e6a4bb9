#include "core/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <mutex>
#include <set>
#include <system_error>
#include <vector>

#include "core/error.h"

namespace clearday {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

struct StagedPaths {
  std::mutex mutex;
  std::set<Path> paths;
};

StagedPaths& staging() {
  static StagedPaths files;
  return files;
}

}  // namespace

File::File(int descriptor, std::string name, std::string_view action)
    : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail(action);
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      appended_bytes_(other.appended_bytes_) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  std::swap(appended_bytes_, other.appended_bytes_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

void File::fail(std::string_view action) const {
  throw Error(Code::storage, "cannot {} {}: {}", action, name_, last_error());
}

File File::open_input(const Path& path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw Error(Code::bad_file, "{} is a folder; name the files in it", path.string());
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error(Code::bad_file, "cannot open {}: {}", path.string(), last_error());
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_SEQUENTIAL);
  return {descriptor, path.string(), "open"};
}

File File::create(const Path& path) {
  return {open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666), path.string(), "create"};
}

File File::append_alone(const Path& path) {
  File file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666), path.string(), "create");
  if (!file.size()) throw Error(Code::bad_usage, "{} is not a file on a disk; name one", path.string());
  if (flock(file.descriptor_, LOCK_EX | LOCK_NB) != 0)
    throw Error(Code::conflict, "another run is writing {}", path.string());
  sync_path(folder_of(path));
  return file;
}

bool File::wait_for_input(Duration longest) const {
  pollfd wanted{descriptor_, POLLIN, 0};
  return TEMP_FAILURE_RETRY(poll(&wanted, 1, static_cast<int>(longest.ns / millisecond.ns))) != 0;
}

void File::cut_at(std::uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("write");
}

File File::scratch(const Path& folder) {
  std::string name = (folder / ".clearday-spill-XXXXXX").string();
  const std::scoped_lock lock(staging().mutex);
  File file(mkostemp(name.data(), O_CLOEXEC), "a spill file in " + folder.string(), "create");
  unlink(name.c_str());
  return file;
}

File File::lock_folder(const Path& folder) {
  File file(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), folder.string(), "open");
  if (flock(file.descriptor_, LOCK_EX) != 0) file.fail("lock");
  return file;
}

std::optional<File> File::try_lock_folder(const Path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  File file(descriptor, folder.string(), "open");
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? std::optional(std::move(file)) : std::nullopt;
}

void File::start_writing_out() const { sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

bool File::has_a_writer() const {
  // A writer that comes during the lease raises a signal, and this one is ignored by default.
  fcntl(descriptor_, F_SETSIG, SIGURG);
  if (fcntl(descriptor_, F_SETLEASE, F_RDLCK) != 0) return errno == EAGAIN;
  fcntl(descriptor_, F_SETLEASE, F_UNLCK);
  return false;
}

std::size_t File::read_some(std::span<char> into) {
  const ssize_t count = TEMP_FAILURE_RETRY(read(descriptor_, into.data(), into.size()));
  if (count < 0) fail("read");
  return static_cast<std::size_t>(count);
}

void File::read_all(const Sink& sink) {
  std::vector<char> buffer(std::size_t{256} << 10);
  while (const std::size_t size = read_some(buffer)) sink({buffer.data(), size});
}

void File::read_at(std::uint64_t offset, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset)));
    if (count <= 0) fail("read");
    offset += static_cast<std::size_t>(count);
    into = into.subspan(static_cast<std::size_t>(count));
  }
}

void File::append(std::span<const std::string_view> pieces) {
  std::vector<iovec> vectors;
  for (const std::string_view piece : pieces) {
    if (!piece.empty()) vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
  }
  for (std::span<iovec> rest = vectors; !rest.empty();) {
    const int batch = static_cast<int>(std::min<std::size_t>(rest.size(), IOV_MAX));
    const ssize_t count = TEMP_FAILURE_RETRY(writev(descriptor_, rest.data(), batch));
    if (count < 0) fail("write");
    auto written = static_cast<std::size_t>(count);
    appended_bytes_ += written;
    for (; !rest.empty() && written >= rest[0].iov_len; rest = rest.subspan(1)) written -= rest[0].iov_len;
    if (written > 0) rest[0] = {static_cast<char*>(rest[0].iov_base) + written, rest[0].iov_len - written};
  }
}

std::optional<std::uint64_t> File::size() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail("examine");
  return S_ISREG(status.st_mode) ? std::optional(static_cast<std::uint64_t>(status.st_size)) : std::nullopt;
}

int File::duplicate() const {
  const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) fail("open");
  return copy;
}

void File::sync() const {
  if (fsync(descriptor_) != 0) fail("write");
}

void sync_path(const Path& path) { File(open(path.c_str(), O_RDONLY | O_CLOEXEC), path.string(), "open").sync(); }

void make_folders(const Path& folder) {
  std::error_code error;
  // One look, since another thread or process may be making it too.
  const std::filesystem::file_status found = std::filesystem::status(folder, error);
  if (std::filesystem::is_directory(found)) return;
  if (std::filesystem::exists(found)) {
    throw Error(Code::bad_usage, "{} is a file; name a folder", folder.string());
  }
  make_folders(folder_of(folder));
  std::filesystem::create_directory(folder, error);
  if (error) throw Error(Code::storage, "cannot create {}: {}", folder.string(), error.message());
  sync_path(folder_of(folder));
}

StagedFile::StagedFile(Path destination)
    : destination_(std::move(destination)),
      staging_path_(folder_of(destination_) / ("." + destination_.filename().string() + ".partial")) {
  if (std::filesystem::is_directory(destination_))
    throw Error(Code::bad_usage, "{} is a folder; move it away", destination_.string());
  const std::scoped_lock lock(staging().mutex);
  File::create(staging_path_);
  staging().paths.insert(staging_path_);
}

StagedFile::~StagedFile() {
  const std::scoped_lock lock(staging().mutex);
  if (staging().paths.erase(staging_path_) > 0) unlink(staging_path_.c_str());
}

void StagedFile::publish(std::initializer_list<const StagedFile*> files, Sync sync) {
  const std::span<const StagedFile* const> to_sync(files.begin(), sync == Sync::now ? files.size() : 0);
  for (const StagedFile* file : to_sync) sync_path(file->staging_path_);
  const std::scoped_lock lock(staging().mutex);
  for (const StagedFile* file : files) {
    if (rename(file->staging_path_.c_str(), file->destination_.c_str()) != 0) {
      throw Error(Code::storage, "cannot write {}: {}", file->destination_.string(), last_error());
    }
    staging().paths.erase(file->staging_path_);
  }
  for (const StagedFile* file : to_sync) sync_path(folder_of(file->destination_));
}

void sync_file_system(const Path& folder) {
  const File file(open(folder.c_str(), O_RDONLY | O_CLOEXEC), folder.string(), "open");
  if (syncfs(file.descriptor_) != 0) file.fail("sync");
}

void write_whole(const Path& path, const std::function<void(const Sink&)>& produce, Sync sync) {
  const StagedFile staged(path);
  File file = File::create(staged.staging_path());
  std::string buffer;
  produce([&](std::string_view piece) {
    buffer += piece;
    if (buffer.size() < (1U << 20)) return;
    file.append(buffer);
    buffer.clear();
  });
  file.append(buffer);
  StagedFile::publish({&staged}, sync);
}

ScratchFolder::ScratchFolder(const Path& parent) {
  make_folders(parent);
  std::string name = parent / "clearday-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error(Code::storage, "cannot make a folder in {}: {}", parent.string(),
                std::generic_category().message(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void abandon_staged_files() {
  staging().mutex.lock();
  for (const Path& path : staging().paths) unlink(path.c_str());
}

}  // namespace clearday
