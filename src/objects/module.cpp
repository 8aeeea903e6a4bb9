#include <arrow/buffer.h>
#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>

#include <cstdlib>
#include <random>

#include "core/text.h"
#include "objects/objects.h"

namespace clearday {
namespace {

constexpr std::size_t piece_bytes = std::size_t{16} << 20;

class ArrowFolder final : public ObjectFolder {
 public:
  explicit ArrowFolder(const std::string& uri) : uri_(uri) {
    auto opened = arrow::fs::FileSystemFromUri(uri, &root_);
    if (!opened.ok())
      throw Error(opened.status().IsIOError() ? Code::storage : Code::bad_usage, "cannot use {}: {}",
                  object_address(uri, ""), excerpt(opened.status().message(), 400));
    system_ = *std::move(opened);
    if (!root_.ends_with('/')) root_ += '/';
    // After the filesystem's own statics are made, so that it runs before they go.
    [[maybe_unused]] static const int registered = std::atexit([] { arrow::fs::EnsureFinalized(); });
  }

  void put(const std::string& name, const Path& from) const override {
    const std::string path = root_ + name;
    const std::string type = system_->type_name();
    // In these, an object appears only once it is closed, and there are no folders to make.
    if (type == "s3" || type == "gcs") {
      check(write(path, from), "write", name);
      return;
    }
    const std::string partial = fmt::format("{}.{:08x}.partial", path, std::random_device()());
    const Path folder = Path(path).parent_path();
    // Arrow syncs nothing on a local disk.
    const bool is_local = type == "local";
    is_local ? make_folders(folder) : check(system_->CreateDir(folder), "write", name);
    check(write(partial, from), "write", name);
    if (is_local) sync_path(partial);
    check(system_->Move(partial, path), "write", name);
    if (is_local) sync_path(folder);
  }

  bool get(const std::string& name, const Sink& sink) const override {
    const arrow::fs::FileInfo info = examine(name);
    if (!info.IsFile()) return false;
    const auto stream = system_->OpenInputStream(info);
    check(stream.status(), "read", name);
    for (std::int64_t left = info.size(); left > 0;) {
      const auto piece = (*stream)->Read(std::min(left, std::int64_t{piece_bytes}));
      check(piece.status(), "read", name);
      if ((*piece)->size() == 0) check(arrow::Status::IOError("it ends early"), "read", name);
      sink(std::string_view(**piece));
      left -= (*piece)->size();
    }
    return true;
  }

  bool has(const std::string& name) const override { return examine(name).IsFile(); }
  void remove(const std::string& name) const override { check(system_->DeleteFile(root_ + name), "remove", name); }

 private:
  arrow::fs::FileInfo examine(const std::string& name) const {
    auto info = system_->GetFileInfo(root_ + name);
    check(info.status(), "read", name);
    return *std::move(info);
  }

  arrow::Status write(const std::string& path, const Path& from) const {
    File file = File::open_input(from);
    ARROW_ASSIGN_OR_RAISE(const auto stream, system_->OpenOutputStream(path));
    // A stream that is merely dropped would be closed, and leave a part of the file under its name.
    const std::unique_ptr<arrow::io::OutputStream, void (*)(arrow::io::OutputStream*)> unless_closed(
        stream.get(), [](arrow::io::OutputStream* open) { ARROW_UNUSED(open->Abort()); });
    std::string piece(std::clamp<std::uint64_t>(file.size().value_or(0), 1, piece_bytes), '\0');
    int pieces = 0;
    while (const std::size_t size = file.read_some(piece)) {
      ARROW_RETURN_NOT_OK(stream->Write(piece.data(), static_cast<std::int64_t>(size)));
      // Parts are sent in the background, and would pile up in memory.
      if (++pieces % 8 == 0) ARROW_RETURN_NOT_OK(stream->Flush());
    }
    return stream->Close();
  }

  void check(const arrow::Status& status, std::string_view action, std::string_view name) const {
    if (!status.ok())
      throw Error(Code::storage, "cannot {} {}: {}", action, object_address(uri_, name),
                  excerpt(status.message(), 400));
  }

  std::string uri_;
  std::string root_;
  std::shared_ptr<arrow::fs::FileSystem> system_;
};

class Module final : public ObjectsModule {
 public:
  std::unique_ptr<ObjectFolder> open(const std::string& uri) const override {
    return std::make_unique<ArrowFolder>(uri);
  }
};

}  // namespace
}  // namespace clearday

extern "C" const void* clearday_objects_module() {
  static const clearday::Module module;
  return static_cast<const clearday::ObjectsModule*>(&module);
}
