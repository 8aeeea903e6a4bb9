#include "store/file_store.h"

#include "objects/objects.h"
#include "store/digest.h"
#include "store/settings.h"

namespace clearday {
namespace {

namespace fs = std::filesystem;

constexpr const char* marker_name = "book.id";
/// A file that was asked for this lately may be about to be opened.
constexpr std::chrono::hours in_use_for{1};

}  // namespace

class FileStore::Remote {
 public:
  Remote(std::string its_uri, Path its_cache, std::uint64_t cache_bytes)
      : uri(std::move(its_uri)), cache(std::move(its_cache)), cache_bytes_(cache_bytes), added_bytes_(cache_bytes) {}

  const ObjectFolder& folder() {
    const std::scoped_lock lock(mutex_);
    if (!folder_) folder_ = open_object_folder(uri);
    return *folder_;
  }

  /// `file` is durable, so that a power cut cannot leave a part of it under its name.
  void keep(const std::string& name, const Path& file) {
    make_folders((cache / name).parent_path());
    const std::uint64_t size = fs::file_size(file);
    fs::rename(file, cache / name);
    const std::scoped_lock lock(mutex_);
    added_bytes_ += size;
    if (added_bytes_ >= cache_bytes_ / 16) trim();
  }

  const std::string uri;
  const Path cache;

 private:
  /// Removes the files that were used longest ago. Other processes may be doing the same.
  void trim() {
    added_bytes_ = 0;
    std::vector<std::tuple<fs::file_time_type, std::uint64_t, Path>> files;
    std::uint64_t total = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache)) {
      std::error_code gone;
      const fs::file_time_type used = entry.last_write_time(gone);
      const std::uint64_t size = entry.file_size(gone);
      if (gone) continue;
      total += size;
      files.emplace_back(used, size, entry.path());
    }
    std::ranges::sort(files);
    for (const auto& [used, size, path] : files) {
      if (total <= cache_bytes_ || used + in_use_for > fs::file_time_type::clock::now()) break;
      std::error_code gone;
      fs::remove(path, gone);
      total -= size;
    }
  }

  std::mutex mutex_;
  std::unique_ptr<ObjectFolder> folder_;
  std::uint64_t cache_bytes_;
  /// Since it was last trimmed.
  std::uint64_t added_bytes_;
};

FileStore::FileStore(Path home, const std::string& uri, std::uint64_t cache_bytes)
    : home_(std::move(home)),
      remote_(uri.empty() ? nullptr : std::make_shared<Remote>(uri, home_ / "cache", cache_bytes)) {}

FileStore FileStore::of_book(const Path& home, Database& database) {
  std::string uri;
  database.query("SELECT uri FROM file_store", {}, [&](const ResultRow& row) { uri = row.text(0); });
  return {home, uri, uri.empty() ? 0 : parse_byte_size(cache_size_setting.read(database)).value_or(0)};
}

void FileStore::record(Database& database) const {
  if (remote_) database.execute("INSERT INTO file_store VALUES ($1)", {remote_->uri});
}

std::string FileStore::uri() const { return remote_ ? remote_->uri : ""; }

Path FileStore::path(const std::string& name) const {
  if (!remote_) return home_ / name;
  Path cached = remote_->cache / name;
  std::error_code absent;
  fs::last_write_time(cached, fs::file_time_type::clock::now(), absent);
  if (!absent) return cached;
  make_folders(remote_->cache);
  const StagedFile fetched(remote_->cache / random_hex(8));
  File file = File::create(fetched.staging_path());
  if (!read(name, [&](std::string_view bytes) { file.append(bytes); }))
    throw Error(Code::storage, "{} is missing; put it back from a backup", address(name));
  file.sync();
  remote_->keep(name, fetched.staging_path());
  return cached;
}

std::string FileStore::address(const std::string& name) const {
  return remote_ ? object_address(remote_->uri, name) : fs::absolute(home_ / name).lexically_normal().string();
}

bool FileStore::has(const std::string& name) const {
  return remote_ ? remote_->folder().has(name) : fs::is_regular_file(home_ / name);
}

bool FileStore::read(const std::string& name, const Sink& sink) const {
  if (remote_) return remote_->folder().get(name, sink);
  if (!has(name)) return false;
  File::open_input(home_ / name).read_all(sink);
  return true;
}

void FileStore::upload(const std::string& name, const Path& file) const {
  remote_->folder().put(name, file);
  remote_->keep(name, file);
}

void FileStore::take_back(const std::string& name) const {
  fs::remove(remote_->cache / name);
  remote_->folder().remove(name);
}

std::optional<std::string> FileStore::owner() const {
  std::string text;
  if (!remote_ || !read(marker_name, [&](std::string_view bytes) { text += bytes; })) return std::nullopt;
  return std::string(trimmed(text));
}

void FileStore::claim(const std::string& id) const {
  if (!remote_) return;
  File marker = File::scratch(home_);
  marker.append(id + '\n');
  remote_->folder().put(marker_name, marker.path_while_open());
}

}  // namespace clearday
