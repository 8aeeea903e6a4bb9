#pragma once

#include "formats/input/bytes.h"

namespace clearday {

/// Whether these are the first bytes of gzip or zstd.
bool is_compressed(std::string_view head);

/// Checksums are checked, and a cut-off stream is refused.
Input decompressed(Input input);

/// Refuses what has grown far beyond any real file's ratio. `packed_size` is that of the file on disk, if known.
Input guard_expansion(Input unpacked, std::optional<std::uint64_t> packed_size);

}  // namespace clearday
