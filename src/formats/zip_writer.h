#pragma once

#include <memory>
#include <string>

#include "core/file.h"

struct zip;         // NOLINT(readability-identifier-naming): libzip's.
struct zip_source;  // NOLINT(readability-identifier-naming): libzip's.

namespace clearday {

/// Its members are read only by `finish`, and must last until then.
class ZipWriter {
 public:
  explicit ZipWriter(const Path& path);

  void add_bytes(const std::string& name, std::string_view bytes);
  void add_file(const std::string& name, const Path& file);
  /// The file appears now, whole.
  void finish();

 private:
  void add(const std::string& name, zip_source* source);
  void check(bool is_done) const;

  Path path_;
  StagedFile staged_;
  std::unique_ptr<zip, void (*)(zip*)> archive_;
};

}  // namespace clearday
