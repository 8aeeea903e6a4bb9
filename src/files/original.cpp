#include "files/original.h"

namespace clearday {

Original::Original(NewFile& target, Path path, bool is_kept)
    : target_(target), path_(std::move(path)), readable_(path_) {
  StoredFile& file = target.file;
  file.origin =
      as_valid_utf8(target.book.without_upload_folders(std::filesystem::absolute(path_).lexically_normal().string()));
  file.checksum.clear();
  file.original = is_kept ? fmt::format("originals/{}/{}/{}", file.source, to_string(file.day), file.token) : "";
  if (!std::filesystem::is_regular_file(path_)) take();
  stamp_ = stamp();
  file.bytes = stamp_.first;
}

Original::Stamp Original::stamp() const {
  std::error_code ignored;
  return {std::filesystem::file_size(readable_, ignored), std::filesystem::last_write_time(readable_, ignored)};
}

void Original::take() {
  StoredFile& file = target_.file;
  if (!file.checksum.empty()) return;
  const bool is_pipe = !std::filesystem::is_regular_file(path_);
  if (file.original.empty() && !is_pipe) {
    file.checksum = digest_of_file(path_);
    return;
  }
  File from = File::open_input(path_);
  Staging::Output& copy = target_.staging.create(file.original);
  from.read_all([&](std::string_view bytes) { copy.write(bytes); });
  copy.close();
  file.checksum = copy.checksum();
  if (is_pipe) readable_ = copy.path();
}

Input Original::open(std::atomic<std::uint64_t>* progress) const {
  Input input = open_input(readable_, progress);
  input.name = path_.string();
  return input;
}

void Original::refuse_if_changed() const {
  if (stamp() != stamp_)
    throw Error(Code::not_due, "{} changed while it was read; add it once it is complete", path_.string());
}

SourceLayout layout_for(const Source& source, const StoredFile& file) {
  SourceLayout layout = source.layout;
  if (!layout.read.file_date) layout.read.file_date = file.day;
  layout.read = layout.read.with(file.settings);
  return layout;
}

}  // namespace clearday
