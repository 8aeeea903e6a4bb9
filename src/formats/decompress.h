#pragma once

#include "formats/bytes.h"

namespace clearday {

/// Takes off gzip or zstd if the input starts with either. Checksums are checked, and a cut-off stream is refused.
Input decompressed(Input input);

}  // namespace clearday
