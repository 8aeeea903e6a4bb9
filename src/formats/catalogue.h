// Finds out what a file is. A new format is one file under providers/, banks/ or tables/, and a line in catalogue.cpp.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "formats/input/bytes.h"
#include "formats/input/zip.h"
#include "formats/table.h"

namespace clearday {

class Decoder;
struct DecodeRequest;

struct Format {
  std::string_view name;
  /// By the start of the file.
  bool (*recognises)(std::string_view head) = nullptr;
  /// A general format has the first, and a built-in one the second.
  std::unique_ptr<Table> (*open_table)(Input, const TableRequest&) = nullptr;
  std::unique_ptr<Decoder> (*open_decoder)(Input, const DecodeRequest&) = nullptr;
  /// It takes the bytes as they are, whatever encoding is declared.
  bool reads_bytes = false;
};

Parsed<std::string> parse_format_name(std::string_view text);

/// A file out of its containers, with its format known.
struct OpenedFile {
  const Format* format = nullptr;
  Input input;
  /// In the place of `input`, for xlsx.
  std::optional<ZipArchive> workbook;
  /// It came out of a container or a pipe, so that only one thread at a time gets anywhere with it.
  bool is_serial = false;

  /// Refuses a built-in format.
  std::unique_ptr<Table> into_table(const TableRequest& request) &&;
};

/// Takes off gzip, zstd and zip. Refuses error pages and unsupported variants by name.
OpenedFile open_file(Input input, const ReadOptions& options);

/// What the start of a file shows it to be, if that is something from which no rows can be read.
std::optional<std::string> why_not_data(std::string_view head);

}  // namespace clearday
