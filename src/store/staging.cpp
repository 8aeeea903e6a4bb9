#include "store/staging.h"

#include <array>
#include <set>

namespace clearday {
namespace {

constexpr std::size_t buffer_bytes = std::size_t{128} << 10;
constexpr std::uint64_t write_out_bytes = std::uint64_t{16} << 20;

}  // namespace

void Staging::Output::write(std::string_view bytes) {
  digest_.add(bytes);
  if (buffer_.size() + bytes.size() < buffer_bytes) {
    buffer_ += bytes;
  } else {
    flush(bytes);
  }
}

void Staging::Output::flush(std::string_view more) {
  if (!file_) broken_invariant("a file is not written once it is closed", std::source_location::current());
  const std::uint64_t before = file_->appended_bytes();
  file_->append(std::array<std::string_view, 2>{buffer_, more});
  buffer_.clear();
  if (before / write_out_bytes != file_->appended_bytes() / write_out_bytes) file_->start_writing_out();
}

void Staging::Output::close() {
  flush("");
  file_.reset();
  buffer_.shrink_to_fit();
  if (!name_.empty()) sync_path(path_);
  checksum_ = std::move(digest_).hex();
}

Staging::Staging(const Book& book) : home_(book.home()), store_(book.files()), folder_(home_ / "staging" / token_) {
  book.check_home();
  make_folders(folder_.parent_path());
  // So that no other process sees this one's folder before it is locked.
  const File turn = File::lock_folder(folder_.parent_path());
  std::error_code ignored;
  for (const auto& other : std::filesystem::directory_iterator(folder_.parent_path(), ignored)) {
    if (File::try_lock_folder(other)) std::filesystem::remove_all(other, ignored);
  }
  make_folders(folder_);
  lock_ = File::lock_folder(folder_);
}

Staging::~Staging() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  try {
    for (const std::string& name : unlisted_) store_.take_back(name);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a file that is not listed only takes up room.
  }
}

Staging::Output& Staging::create(std::string name) {
  const std::scoped_lock lock(mutex_);
  return outputs_.emplace_back(std::move(name), folder_ / std::to_string(outputs_.size()));
}

void Staging::upload() {
  is_uploaded_ = true;
  for (const Output& output : outputs_) {
    if (output.name_.empty()) continue;
    ensure(!output.file_, "a file is durable before it is listed");
    if (!store_.is_remote()) continue;
    store_.upload(output.name_, output.path_);
    unlisted_.push_back(output.name_);
  }
}

void Staging::publish(Change& change) {
  ensure(is_uploaded_, "files are in their store before they are listed");
  // A commit that seems to fail may still have happened.
  unlisted_.clear();
  Journal files(change, "files");
  std::set<Path> folders;
  for (const Output& output : outputs_) {
    if (output.name_.empty()) continue;
    files.append({output.name_, output.checksum_});
    if (store_.is_remote()) continue;
    const Path path = home_ / output.name_;
    if (folders.insert(path.parent_path()).second) make_folders(path.parent_path());
    std::error_code failure;
    std::filesystem::rename(output.path_, path, failure);
    if (failure) throw Error(Code::storage, "cannot write {}: {}", path.string(), failure.message());
  }
  for (const Path& folder : folders) sync_path(folder);
  files.finish();
}

}  // namespace clearday
