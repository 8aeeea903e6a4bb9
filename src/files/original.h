// A user's file as it came: its checksum, and the book's copy of it.
#pragma once

#include "files/pieces.h"
#include "formats/catalogue.h"

namespace clearday {

class Original {
 public:
  Original(NewFile& target, Path path, bool is_kept);

  /// Works out the checksum and makes the copy, once. It may run while another thread reads the file.
  void take();
  /// As often as needed, even for a pipe.
  Input open(std::atomic<std::uint64_t>* progress = nullptr) const;
  /// Where its bytes are.
  const Path& readable() const { return readable_; }

  /// Refuses with Code::not_due if it has changed since this began.
  void refuse_if_changed() const;

 private:
  using Stamp = std::pair<std::uintmax_t, std::filesystem::file_time_type>;
  Stamp stamp() const;

  NewFile& target_;
  Path path_;
  Path readable_;
  Stamp stamp_;
};

/// The source's layout, with the settings that were given for this one file.
SourceLayout layout_for(const Source& source, const StoredFile& file);

}  // namespace clearday
