#pragma once

#include "cli/output.h"
#include "files/files.h"

namespace clearday::cli {

inline void print_added(bool json, const FileAdded& added) {
  const StoredFile& file = added.file;
  std::string text =
      fmt::format("File {}: {} of {} for {}{}.", file.id, counted(file.rows(), "row"), file.source, to_string(file.day),
                  file.replaces && added.is_new ? fmt::format(", in the place of file {}", *file.replaces) : "");
  if (!added.is_new) text = "Nothing changed, as the book has these bytes already. " + text;
  if (!file.is_live())
    text +=
        fmt::format(" It is {}; to bring it back, give --replaces with the id of its latest version.", file.state());
  print_result(json,
               Object()
                   .add("id", static_cast<std::uint64_t>(file.id))
                   .add_flag("added", added.is_new)
                   .add("source", file.source)
                   .add("day", to_string(file.day))
                   .add("rows", file.rows())
                   .add("state", file.state())
                   .add("sha256", file.checksum),
               text);
}

}  // namespace clearday::cli
