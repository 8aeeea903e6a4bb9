#include "server/upload.h"

#include "core/text.h"
#include "store/digest.h"

namespace clearday::server {

Upload::Upload(Service& service, net::HttpRequest& request, std::string_view name) {
  name.remove_prefix(name.find_last_of("/\\") + 1);
  if (name.empty() || name == "." || name == ".." || name.size() > 200 || excerpt(name, 200) != name)
    throw Error(Code::bad_usage, "`filename` must be a file's name, of at most 200 bytes");
  if (request.header("Content-Type").value_or("").starts_with("multipart/"))
    throw Error(Code::bad_usage, "send the file itself as the body, and not as a form: curl --data-binary @FILE");
  service.readers.use([&](const Book& book) { path_ = book.uploads() / random_hex(16) / name; });
  try {
    make_folders(path_.parent_path());
    File file = File::create(path_);
    Digest digest;
    request.read_body(service.settings.most_upload_bytes, [&](std::string_view piece) {
      file.append(piece);
      digest.add(piece);
    });
    digest_ = std::move(digest).hex();
  } catch (...) {
    remove(path_);
    throw;
  }
}

Upload::~Upload() {
  if (!is_kept_) remove(path_);
}

void Upload::make_durable() const {
  sync_path(path_);
  sync_path(path_.parent_path());
}

void Upload::remove(const Path& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path.parent_path(), ignored);
}

}  // namespace clearday::server
