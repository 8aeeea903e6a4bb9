#include "formats/zip_writer.h"

#include <zip.h>

#include "core/error.h"

namespace clearday {

ZipWriter::ZipWriter(const Path& path)
    : path_(path),
      staged_(path),
      archive_(zip_open(staged_.staging_path().c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), zip_discard) {
  check(archive_ != nullptr);
}

void ZipWriter::add_bytes(const std::string& name, std::string_view bytes) {
  add(name, zip_source_buffer(archive_.get(), bytes.data(), bytes.size(), 0));
}

void ZipWriter::add_file(const std::string& name, const Path& file) {
  add(name, zip_source_file(archive_.get(), file.c_str(), 0, ZIP_LENGTH_TO_END));
}

void ZipWriter::add(const std::string& name, zip_source* source) {
  const zip_int64_t index = zip_file_add(archive_.get(), name.c_str(), source, 0);
  check(index >= 0 &&
        zip_set_file_compression(archive_.get(), static_cast<zip_uint64_t>(index), ZIP_CM_DEFLATE, 1) == 0);
}

void ZipWriter::finish() {
  check(zip_close(archive_.get()) == 0);
  std::ignore = archive_.release();
  StagedFile::publish({&staged_});
}

void ZipWriter::check(bool is_done) const {
  if (!is_done)
    throw Error(Code::storage, "cannot write {}: {}", path_.string(),
                archive_ ? zip_strerror(archive_.get()) : "it cannot be opened");
}

}  // namespace clearday
